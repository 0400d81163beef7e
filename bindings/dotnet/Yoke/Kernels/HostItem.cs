using System.Reflection.Emit;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Yoke.Translation;

namespace Yoke.Kernels;

/// <summary>
/// A work-item that .NET itself runs, for debugging. One runs at a time. Where there are barriers, each item of a group
/// has a thread, and they take turns.
/// </summary>
internal sealed class HostItem(WorkItems launch, Extent local, Extent group, Extent own, List<Array> memory)
{
    [ThreadStatic]
    private static HostItem? current;

    private Barrier? meeting;
    private int memoriesTaken;

    public static HostItem Current => current ?? throw new InvalidOperationException(
        "Only a kernel has a work-item. To call the method from .NET, launch it with Devices.RunsOnHost set.");

    public Extent Item => Each(d => At(launch.Offset, d) + At(group, d) * At(local, d) + At(own, d));
    public Extent Items => AtLeastOne(launch.Global);
    public Extent LocalItem => own;
    public Extent LocalItems => local;
    public Extent Group => group;
    public Extent Groups => Each(d => At(Items, d) / At(local, d));

    public static void Run(Invocation call, WorkItems launch, bool hasBarriers)
    {
        var (local, global) = (AtLeastOne(launch.Local), Each(d => d < launch.Dimensions ? At(launch.Global, d) : 1));
        if (Enumerable.Range(0, 3).Any(d => At(global, d) < 0 || At(global, d) % At(local, d) != 0))
        {
            throw new ArgumentException("The local size must divide the work-items, and none may be negative.");
        }
        var copiesBack = new List<Action>();
        var body = BodyOf(call, copiesBack);
        try
        {
            foreach (var group in Within(Each(d => At(global, d) / At(local, d))))
            {
                var memory = new List<Array>();
                List<HostItem> items = [.. Within(local)
                    .Select(own => new HostItem(launch, local, group, own, memory))];
                if (hasBarriers)
                {
                    RunInTurns(items, body);
                    continue;
                }
                items.ForEach(item => item.Run(body));
            }
        }
        finally
        {
            copiesBack.ForEach(copy => copy());
        }
    }

    public T[] Memory<T>(int length)
    {
        if (memoriesTaken == memory.Count)
        {
            memory.Add(new T[length]);
        }
        return (T[])memory[memoriesTaken++];
    }

    public void Barrier()
    {
        Monitor.Exit(memory);
        meeting!.SignalAndWait();
        Monitor.Enter(memory);
    }

    private static long At(Extent e, int d) => d == 0 ? e.X : d == 1 ? e.Y : e.Z;

    private static Extent Each(Func<int, long> size) => new(size(0), size(1), size(2));

    private static Extent AtLeastOne(Extent e) => Each(d => Math.Max(At(e, d), 1));

    private static IEnumerable<Extent> Within(Extent size) =>
        from z in Enumerable.Range(0, (int)size.Z)
        from y in Enumerable.Range(0, (int)size.Y)
        from x in Enumerable.Range(0, (int)size.X)
        select new Extent(x, y, z);

    private static void RunInTurns(List<HostItem> items, Action body)
    {
        using var meeting = new Barrier(items.Count);
        ExceptionDispatchInfo? thrown = null;
        var threads = items.ConvertAll(item => new Thread(() =>
        {
            try
            {
                item.meeting = meeting;
                item.Run(body);
            }
            catch (Exception exception)
            {
                _ = Interlocked.CompareExchange(ref thrown, ExceptionDispatchInfo.Capture(exception), null);
            }
            meeting.RemoveParticipant();
        }));
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        thrown?.Throw();
    }

    private static Action BodyOf(Invocation call, List<Action> copiesBack)
    {
        if (call.Form == Form.For)
        {
            return call.Delegate is Action<int> body ? () => body(Yoke.Item.X) : () =>
                ((Action<int, int>)call.Delegate)(Yoke.Item.X, Yoke.Item.Y);
        }
        // Reflection cannot pass a span.
        var invoke = call.Delegate.GetType().GetMethod("Invoke")!;
        var caller = new DynamicMethod("Kernel", null, [typeof(object), typeof(object[])],
            restrictedSkipVisibility: true);
        var il = caller.GetILGenerator();
        object?[] args = [.. call.Args];
        il.Emit(OpCodes.Ldarg_0);
        foreach (var (i, type) in invoke.GetParameters()
            .Select(parameter => (parameter.Position, parameter.ParameterType)))
        {
            var passed = Types.IsSpan(type) ? Types.ElementOf(type)!.MakeArrayType() : type;
            args[i] = args[i] is not Arg arg ? args[i] : passed.IsInstanceOfType(arg.Owner) && arg.IsWhole ? arg.Owner
                : CopyOf(arg, passed, copiesBack);
            il.Emit(OpCodes.Ldarg_1);
            il.Emit(OpCodes.Ldc_I4, i);
            il.Emit(OpCodes.Ldelem_Ref);
            il.Emit(OpCodes.Unbox_Any, passed);
            if (passed != type)
            {
                il.Emit(OpCodes.Newobj, type.GetConstructor([passed])!);
            }
        }
        il.Emit(OpCodes.Callvirt, invoke);
        il.Emit(OpCodes.Ret);
        var run = caller.CreateDelegate<Action<object, object?[]>>();
        return () => run(call.Delegate, args);
    }

    private static unsafe Array CopyOf(Arg arg, Type type, List<Action> copiesBack)
    {
        if (!type.IsArray)
        {
            throw new ArgumentException(
                $"On the host, a parameter that is a {Types.NameOf(type)} needs one as its argument.");
        }
        var native = arg.Pin(out var pin);
        var copy = Array.CreateInstance(type.GetElementType()!, native.count);
        int size = checked((int)(native.count * native.element_size));
        nint start = arg.Owner is KeptArray kept ? kept.View(0, native.count) : (nint)native.@as;
        Span<byte> Ours() => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(copy), size);
        new Span<byte>((void*)start, size).CopyTo(Ours());
        byte[] before = [.. Ours()];
        copiesBack.Add(() =>
        {
            for (int i = 0; i < size; i++) // only what has changed, since two arguments may overlap
            {
                if (Ours()[i] != before[i])
                {
                    ((byte*)start)[i] = Ours()[i];
                }
            }
            pin.Dispose();
        });
        return copy;
    }

    private void Run(Action body)
    {
        lock (memory)
        {
            current = this;
            try
            {
                body();
            }
            finally
            {
                current = null;
            }
        }
    }
}
