// What .NET 8 lacks of the later runtimes.
#if !NET9_0_OR_GREATER
using System.Runtime.InteropServices;

namespace System.Runtime.CompilerServices;

[AttributeUsage(AttributeTargets.Method)]
internal sealed class OverloadResolutionPriorityAttribute(int priority) : Attribute
{
    public int Priority => priority;
}

internal static class LaterRuntimeHelpers
{
    extension(Delegate own)
    {
        public bool HasSingleTarget => own.GetInvocationList().Length == 1;
    }

    extension(RuntimeHelpers)
    {
        public static int SizeOf(RuntimeTypeHandle handle) =>
            Type.GetTypeFromHandle(handle) is { IsValueType: true } type
            ? (int)typeof(Unsafe).GetMethod(nameof(Unsafe.SizeOf))!.MakeGenericMethod(type).Invoke(null, null)!
            : nint.Size;

        public static unsafe object Box(ref byte bytes, RuntimeTypeHandle handle)
        {
            object boxed = RuntimeHelpers.GetUninitializedObject(Type.GetTypeFromHandle(handle)!);
            var pin = GCHandle.Alloc(boxed, GCHandleType.Pinned);
            Unsafe.CopyBlock(ref *(byte*)pin.AddrOfPinnedObject(), ref bytes, (uint)SizeOf(boxed.GetType().TypeHandle));
            pin.Free();
            return boxed;
        }
    }
}
#endif
