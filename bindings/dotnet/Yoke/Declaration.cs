using Yoke.Interop;

namespace Yoke;

/// <summary>The one atomic way in which a kernel folds values into an array.</summary>
public enum Reduction
{
    /// <summary>It is no reduction.</summary>
    None,
    /// <summary>A sum.</summary>
    Add,
    /// <summary>The least.</summary>
    Min,
    /// <summary>The greatest.</summary>
    Max,
    /// <summary>Bitwise and.</summary>
    And,
    /// <summary>Bitwise or.</summary>
    Or,
    /// <summary>Bitwise exclusive or.</summary>
    Xor,
}

/// <summary>
/// Facts about one array parameter. A false one gives a wrong answer, which <see cref="Launch.Verify"/> finds.
/// </summary>
/// <param name="Param">The parameter's name.</param>
/// <param name="OutputOnly">The launch stores every element, and reads none.</param>
/// <param name="PerItem">Item i touches this many elements, from i times as many.</param>
/// <param name="Halo">It may read this many more on each side.</param>
/// <param name="Reduction">How it folds values in.</param>
public sealed record Declaration(string Param, bool OutputOnly = false, long PerItem = 0, long Halo = 0,
    Reduction Reduction = Reduction.None)
{
    internal unsafe yoke_declaration Describe(Holds holds) => new()
    {
        size = sizeof(yoke_declaration),
        param = holds.Text(Param),
        output_only = OutputOnly ? 1 : 0,
        per_item = PerItem,
        halo = Halo,
        reduction = Reduction,
    };
}
