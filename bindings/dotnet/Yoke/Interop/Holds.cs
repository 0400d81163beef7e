using System.Buffers;
using System.Runtime.InteropServices;
using System.Text;
using Yoke.Translation;

namespace Yoke.Interop;

/// <summary>What must stay alive and in place while C can reach it.</summary>
internal sealed unsafe class Holds : IDisposable
{
    private readonly List<MemoryHandle> pins = [];
    private readonly List<IDisposable> owned = [];
    private List<(List<Site> Sites, uint[] Cell)>? watched;

    public nint Keep(Handle handle) => (nint)Keep(handle.Pin(0));

    public void* Keep(MemoryHandle pin)
    {
        pins.Add(pin);
        return pin.Pointer;
    }

    public void Own(IDisposable other) => owned.Add(other);

    public T* Pin<T>(T[] array) where T : unmanaged => (T*)Keep(array.AsMemory().Pin());

    public yoke_arg* PinAll(Arg[] args)
    {
        var native = Pin(new yoke_arg[args.Length]);
        for (int i = 0; i < args.Length; i++)
        {
            native[i] = Pin(args[i]);
        }
        return native;
    }

    public yoke_arg Pin(Arg arg)
    {
        var native = arg.Pin(out var pin);
        _ = Keep(pin);
        return native;
    }

    /// <summary>The array in which a method's kernel notes the site at which it has failed.</summary>
    public Arg Watch(List<Site> sites)
    {
        (watched ??= []).Add((sites, new uint[1]));
        return watched[^1].Cell;
    }

    public Exception? Failure() =>
        watched?.Find(one => one.Cell[0] != 0) is ({ } sites, var cell) && sites[(int)cell[0] - 1] is var site
        ? (Exception)site.Exception.GetConstructor([typeof(string), typeof(Exception)])!.Invoke(
        [$"{site.Message}, at {site.At}.", null]) : null;

    public void ThrowIfFailed()
    {
        if (Failure() is { } failure)
        {
            throw failure;
        }
    }

    /// <summary>A callback's user pointer.</summary>
    public nint Root(object target)
    {
        var root = GCHandle.Alloc(target);
        _ = Keep(new MemoryHandle(null, root));
        return GCHandle.ToIntPtr(root);
    }

    public static T Target<T>(nint root) => (T)GCHandle.FromIntPtr(root).Target!;

    public static string WithoutZero(string text) =>
        text.Contains('\0')
            ? throw new ArgumentException($"'{text}' has a zero character, where C would cut it.") : text;

    public byte* Text(string? text) => text is null ? null : Pin(Encoding.UTF8.GetBytes(WithoutZero(text) + '\0'));

    public byte** Texts(IEnumerable<string> texts) => (byte**)Pin<nint>([.. texts.Select(text => (nint)Text(text)), 0]);

    public void Dispose()
    {
        pins.ForEach(pin => pin.Dispose());
        owned.ForEach(other => other.Dispose());
        pins.Clear();
        owned.Clear();
        watched = null;
    }
}
