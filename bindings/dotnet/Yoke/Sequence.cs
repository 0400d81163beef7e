using System.Runtime.InteropServices;
using Yoke.Interop;

namespace Yoke;

/// <summary>Launches that repeat for a number of rounds, with their kept arrays staying on the devices.</summary>
public sealed unsafe class Sequence(long rounds, params Launch[] steps)
{
    private readonly List<KeptArray> swaps = [], scratch = [];

    /// <summary>
    /// Gets the number of rounds done, and returns whether to go on. It may read arrays and change the steps.
    /// </summary>
    public Func<long, bool>? AfterRound { get; set; }

    /// <summary>Chains nothing, and brings host arrays back after each step.</summary>
    public bool StepByStep { get; set; }

    /// <summary>In every second round, each of these arrays stands for the other.</summary>
    public Sequence Swapping(KeptArray first, KeptArray second)
    {
        swaps.AddRange([first, second]);
        return this;
    }

    /// <summary>
    /// These arrays only pass values between steps. They count as zeros at the start and after each
    /// <see cref="AfterRound"/>, and hold anything otherwise. Chained steps never store them.
    /// </summary>
    public Sequence WithScratch(params KeptArray[] arrays)
    {
        scratch.AddRange(arrays);
        return this;
    }

    internal long Run(KernelProgram program)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(rounds);
        using var call = new Call();
        using var ofSteps = new Holds();
        var native = new yoke_launch[steps.Length];
        bool lengthsSwap = swaps.Chunk(2).Any(pair => pair[0].Length != pair[1].Length);
        void Describe()
        {
            ofSteps.Dispose();
            steps.Select(step => call.Describe(program, step, ofSteps, mayVary: lengthsSwap)).ToArray()
                .CopyTo(native, 0);
            CheckSwaps(program);
        }
        bool GoesOn(long done)
        {
            bool goesOn = false;
            return call.Guard(ofSteps.ThrowIfFailed) && call.Guard(() => goesOn = AfterRound!(done)) && goesOn &&
                call.Guard(Describe);
        }
        nint* Handles(List<KeptArray> arrays) =>
            call.Holds.Pin(arrays.Select(array => call.Holds.Keep(array.Handle)).ToArray());
        Describe();
        var sequence = new yoke_sequence
        {
            size = sizeof(yoke_sequence),
            steps = call.Holds.Pin(native),
            step_count = steps.Length,
            rounds = rounds,
            swaps = Handles(swaps),
            swap_count = swaps.Count / 2,
            after_round = AfterRound is null ? null : &OnRound,
            user = call.Holds.Root((Func<long, bool>)GoesOn),
            scratch = Handles(scratch),
            scratch_count = scratch.Count,
            step_by_step = StepByStep ? 1 : 0,
        };
        call.Check(Native.yoke_sequence_run(program.Handle, sequence, out long done));
        ofSteps.ThrowIfFailed();
        return done;
    }

    // Each array of a pair also reaches the parameters that the other is given to.
    private void CheckSwaps(KernelProgram program)
    {
        var kernels = Array.FindAll(steps, step => step is { Algorithm: null, Method: null });
        for (int i = 0; rounds > 1 && i < swaps.Count; i++)
        {
            if (swaps[i].ElementType != swaps[i ^ 1].ElementType && steps.Any(step => step.Method is not null))
            {
                throw new ArgumentException("Where a step is a method, arrays that swap must have the same type.");
            }
            if (swaps[i].Block != swaps[i ^ 1].Block)
            {
                Check(swaps[i], swaps[i ^ 1]);
            }
        }

        void Check(KeptArray given, KeptArray other) => Array.ForEach(kernels, step =>
            program.Signatures.Check(step.Kernel, [.. step.Args.Select(arg => arg.Is(given) ? other : arg)]));
    }

    [UnmanagedCallersOnly]
    private static int OnRound(nint user, long done) => Holds.Target<Func<long, bool>>(user)(done) ? 0 : 1;
}
