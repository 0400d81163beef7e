using Yoke.Interop;

namespace Yoke;

/// <summary>How exact floating point is.</summary>
public enum MathMode
{
    /// <summary>Division and sqrt are correctly rounded, and a*b+c may be contracted.</summary>
    Default,
    /// <summary>There is no contraction either.</summary>
    Strict,
    /// <summary>Everything is relaxed.</summary>
    Fast,
}

/// <summary>How source is read.</summary>
public sealed class CompileOptions
{
    /// <summary>How exact floating point is.</summary>
    public MathMode Math { get; set; }

    /// <summary>What messages call a source string.</summary>
    public string? Name { get; set; }

    /// <summary>Each is "NAME" or "NAME=VALUE".</summary>
    public IReadOnlyList<string> Defines { get; set; } = [];

    /// <summary>Where #include looks.</summary>
    public IReadOnlyList<string> IncludeDirectories { get; set; } = [];

    /// <summary>As for clBuildProgram.</summary>
    public string? OpenCLOptions { get; set; }

    internal unsafe yoke_compile_options Describe(Holds holds) => new()
    {
        size = sizeof(yoke_compile_options),
        math = Math,
        name = holds.Text(Name),
        defines = holds.Texts(Defines),
        include_dirs = holds.Texts(IncludeDirectories),
        opencl_options = holds.Text(OpenCLOptions),
    };
}
