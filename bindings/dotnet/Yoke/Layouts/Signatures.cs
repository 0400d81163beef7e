using System.Collections.Concurrent;
using Yoke.Interop;

namespace Yoke.Layouts;

/// <summary>A program's parameters, against which arguments' layouts are checked. C compares only sizes.</summary>
internal sealed unsafe class Signatures(Handle program)
{
    private readonly ConcurrentDictionary<(string Kernel, int Index, Type Block), bool> accepted = new();

    /// <summary>Compares each type with its parameter only once, and after that allocates nothing.</summary>
    public void Check(string kernel, ReadOnlySpan<Arg> args)
    {
        for (int i = 0; i < args.Length; i++)
        {
            if (args[i].IsReadOnlyImage)
            {
                MustOnlyRead(kernel, i);
            }
            if (args[i].Block is { } block && !accepted.ContainsKey((kernel, i, block)) &&
                Of(kernel, args.Length) is { Length: > 0 } parameters)
            {
                parameters[i].MustAgreeWith(Party.Of(block));
                accepted[(kernel, i, block)] = true;
            }
        }
    }

    /// <summary>None if the name or the count is wrong, which C will report.</summary>
    public Party[] Of(string kernel, int count)
    {
        using var pin = program.Pin(0);
        var info = Native.yoke_kernel_find(program, kernel);
        var parameters = new Party[info is not null && info->param_count == count ? count : 0];
        var known = new Dictionary<nint, Layout>();
        for (int i = 0; i < parameters.Length; i++)
        {
            var param = info->@params[i];
            parameters[i] = new($"parameter '{Native.Text(param->name)}' of kernel '{kernel}'",
                Native.Text(param->type_name)!, LayoutOf(param, known));
        }
        return parameters;
    }

    private void MustOnlyRead(string kernel, int index)
    {
        using var pin = program.Pin(0);
        var info = Native.yoke_kernel_find(program, kernel);
        if (info is not null && index < info->param_count && info->@params[index]->is_const == 0)
        {
            throw new YokeException(Status.Argument, $"kernel '{kernel}' may write " +
                $"'{Native.Text(info->@params[index]->name)}', which is an image in read-only memory", null);
        }
    }

    // Only OpenCL C has a spelling. The types of other formats may be those of registers.
    private static Layout LayoutOf(yoke_param_info* param, Dictionary<nint, Layout> known)
    {
        if (param->spelling is null || param->element_size == 0)
        {
            return new(yoke_type.Bytes, param->element_size);
        }
        var element = LayoutOf(param->type, param->element_size / Math.Max(param->lanes, 1), param->layout, known);
        long count = param->element_size / element.Size;
        return count == 1 ? element : Layout.Row(element, count, mayHaveGaps: count != param->lanes);
    }

    // Each struct is read once, since structs of structs may double at each depth.
    private static Layout LayoutOf(yoke_type type, long size, yoke_struct_info* info, Dictionary<nint, Layout> known)
    {
        if (info is null)
        {
            return type is yoke_type.Struct or yoke_type.Bytes
                ? new(yoke_type.Bytes, size) : new(type, Layout.SizeOf(type));
        }
        if (known.TryGetValue((nint)info, out var layout))
        {
            return layout;
        }
        var members = new List<Member>();
        for (int i = 0; i < info->member_count; i++)
        {
            var m = *info->members[i];
            string name = Native.Text(m.name)!;
            if (m.count > 0 && m.bytes > 0)
            {
                var element = LayoutOf(m.type, m.bytes / m.count, m.layout, known);
                members.AddRange(name == ""
                    ? element.Members.Select(inner => inner with { Offset = m.offset + inner.Offset })
                    : [new(name, m.offset, element, m.count, MayHaveGaps: m.count % 4 == 0)]);
            }
        }
        return known[(nint)info] = new(yoke_type.Struct, size, [.. members]);
    }
}
