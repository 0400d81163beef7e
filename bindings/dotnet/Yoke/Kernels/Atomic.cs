namespace Yoke;

/// <summary>Updates that <see cref="Interlocked"/> lacks. Launches that use them can be split.</summary>
public static class Atomic
{
    /// <summary>The rounding of the total depends on the order in which items come.</summary>
    public static void Add(ref float total, float value)
    {
        for (float seen = total; !Interlocked.CompareExchange(ref total, seen + value, seen).Equals(seen);)
        {
            seen = total;
        }
    }

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static void Add(ref double total, double value)
    {
        for (double seen = total; !Interlocked.CompareExchange(ref total, seen + value, seen).Equals(seen);)
        {
            seen = total;
        }
    }

    /// <summary>Keeps the lesser.</summary>
    public static void Min(ref int least, int value)
    {
        for (int seen = least; value < seen && Interlocked.CompareExchange(ref least, value, seen) != seen;)
        {
            seen = least;
        }
    }

    /// <summary>Keeps the greater.</summary>
    public static void Max(ref int greatest, int value)
    {
        for (int seen = greatest; value > seen && Interlocked.CompareExchange(ref greatest, value, seen) != seen;)
        {
            seen = greatest;
        }
    }
}
