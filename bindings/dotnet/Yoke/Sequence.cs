using System.Runtime.InteropServices;
using Yoke.Interop;

namespace Yoke;

/// <summary>Launches that repeat for a number of rounds, with their kept arrays staying on the devices.</summary>
public sealed unsafe class Sequence(long rounds, params Launch[] steps)
{
    private readonly List<KeptArray> swaps = [];

    /// <summary>
    /// Gets the number of rounds done, and returns whether to go on. It may read arrays and change the steps.
    /// </summary>
    public Func<long, bool>? AfterRound { get; set; }

    /// <summary>In every second round, each of these arrays stands for the other.</summary>
    public Sequence Swapping(KeptArray first, KeptArray second)
    {
        swaps.AddRange([first, second]);
        return this;
    }

    internal long Run(Handle program)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(rounds);
        using var call = new Call();
        using var ofSteps = new Holds();
        var native = new yoke_launch[steps.Length];
        void Describe()
        {
            ofSteps.Dispose();
            steps.Select(step => call.Describe(step, ofSteps)).ToArray().CopyTo(native, 0);
        }
        bool GoesOn(long done)
        {
            bool goesOn = false;
            return call.Guard(() => goesOn = AfterRound!(done)) && goesOn && call.Guard(Describe);
        }
        Describe();
        var sequence = new yoke_sequence
        {
            size = sizeof(yoke_sequence),
            steps = call.Holds.Pin(native),
            step_count = steps.Length,
            rounds = rounds,
            swaps = call.Holds.Pin(swaps.Select(array => call.Holds.Keep(array.Handle)).ToArray()),
            swap_count = swaps.Count / 2,
            after_round = AfterRound is null ? null : &OnRound,
            user = call.Holds.Root((Func<long, bool>)GoesOn),
        };
        call.Check(Native.yoke_sequence_run(program, sequence, out long done));
        return done;
    }

    [UnmanagedCallersOnly]
    private static int OnRound(nint user, long done) => Holds.Target<Func<long, bool>>(user)(done) ? 0 : 1;
}
