namespace Yoke.Translation;

/// <summary>Why a method cannot run on a device, and where.</summary>
internal sealed class RefusalException(string reason) : Exception(reason)
{
    /// <summary>It says more than that a library's method cannot be called.</summary>
    public bool IsAboutArguments { get; init; }

    public string? File { get; set; }

    public int Line { get; set; }

    public int Column { get; set; }

    /// <summary>As compilers write it.</summary>
    public string Text => $"{File}{(Line > 0 ? $"({Line},{Column})" : "")}: error {Refusals.Id}: {Message}";
}
