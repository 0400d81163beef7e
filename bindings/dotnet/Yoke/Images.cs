namespace Yoke;

/// <summary>What the channels of an image's pixel are, as they lie in memory.</summary>
public enum ChannelOrder
{
    /// <summary>As many of red, green, blue and alpha as the pixel has.</summary>
    Rgba,
    /// <summary>As in Windows' bitmaps.</summary>
    Bgra,
    /// <summary>Alpha first.</summary>
    Argb,
    /// <summary>Red and alpha.</summary>
    Ra,
    /// <summary>Alpha alone.</summary>
    A,
    /// <summary>One value for all four.</summary>
    Intensity,
    /// <summary>One value for red, green and blue.</summary>
    Luminance,
}

/// <summary>What a sampler finds beyond an image's edge.</summary>
public enum SamplerAddressing
{
    /// <summary>Nothing that the kernel may count on.</summary>
    None,
    /// <summary>The nearest pixel.</summary>
    ClampToEdge,
    /// <summary>Black, which is transparent if the image has alpha.</summary>
    Clamp,
    /// <summary>The image again. Coordinates must be normalized.</summary>
    Repeat,
    /// <summary>Its mirror image. Coordinates must be normalized.</summary>
    MirroredRepeat,
}
