using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Yoke.Interop;

namespace Yoke.Translation;

/// <summary>Calls that are not translated from their IL.</summary>
internal static class Intrinsics
{
    private static readonly Dictionary<Type, string> Ids = new()
    {
        [typeof(Item)] = "get_global_id",
        [typeof(Items)] = "get_global_size",
        [typeof(LocalItem)] = "get_local_id",
        [typeof(LocalItems)] = "get_local_size",
        [typeof(WorkGroup)] = "get_group_id",
        [typeof(WorkGroups)] = "get_num_groups",
    };

    private static readonly MethodInfo PowerOf = ((Delegate)Power<int>).Method.GetGenericMethodDefinition();

    /// <summary>Null for any other. A call with no result gives <see cref="Null"/>.</summary>
    public static Value? Call(KernelText k, MethodBase method, Value[] args, MethodBase caller)
    {
        var owner = method.DeclaringType!;
        return method.IsConstructor && Types.IsSpan(owner) ? MakeSpan(k, owner.GenericTypeArguments[0], args)
            : Ids.TryGetValue(owner, out string? id) ? OfGroups(k, id, method, args)
            : owner == typeof(Interlocked) || owner == typeof(Atomic) ? Atomically(k, method, args)
            : Vectors.IsOne(owner) ? new Vectors(k, owner).Call(method, args)
            : owner == typeof(RuntimeHelpers) ? OfLiterals(k, method, args)
            : owner == typeof(Type) ? OfTypes(method, args)
            : owner.IsArray || owner == typeof(Array) || owner == typeof(MemoryExtensions) ||
            owner == typeof(KeptArray) || Types.ElementOf(owner) is not null
                ? Rows.Call(k, method, args)
            : (owner == typeof(Unsafe) || owner == typeof(MemoryMarshal)) &&
            caller.DeclaringType?.Name == "<PrivateImplementationDetails>"
                ? OfInlineArrays(k, method, args)
            : method is not MethodInfo function ? null
            : IsPowerOfInteger(function) ? Inliner.Call(k, PowerOf.MakeGenericMethod(function.ReturnType), args)
            : Maths.Call(k, function, args);
    }

    private static bool IsPowerOfInteger(MethodInfo method) =>
        method is { DeclaringType.Name: "OperatorIntrinsics", Name: ['P', 'o', 'w', ..] } &&
        Scalar.Of(method.ReturnType)?.Kind < Kind.Float;

    // What F#'s `pown` calls is recursive. It raises to the magnitude of n, and `pown` takes the reciprocal.
    private static T Power<T>(T x, int n) where T : System.Numerics.INumber<T>
    {
        var power = T.One;
        for (int left = n; left != 0; left /= 2)
        {
            power = left % 2 != 0 ? checked(power * x) : power;
            x = left / 2 != 0 ? checked(x * x) : x;
        }
        return power;
    }

    private static Value? OfGroups(KernelText k, string id, MethodBase method, Value[] args)
    {
        switch (method.Name)
        {
            case nameof(WorkGroup.Barrier):
                k.Add("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
                k.HasBarriers = true;
                return new Null();
            case nameof(WorkGroup.Memory) when args is [Number { Constant: > 0 and { } count }] && k.LoopDepth == 0:
                return new Row(k.Allocate("local", method.GetGenericArguments()[0], count, ""), [Number.Of(count)]);
            case nameof(WorkGroup.Memory):
                throw new RefusalException(
                    "A group's memory needs a constant length above 0, and cannot be asked for in a loop.");
            default:
                return k.Keep(Kind.Int, $"(int){id}({method.Name[^1] - 'X'})");
        }
    }

    private static Value? Atomically(KernelText k, MethodBase method, Value[] args)
    {
        if (args is [Reference { Place: OnHost outside }, ..])
        {
            throw new RefusalException(Refusals.CapturedWrite(outside.Path.Name));
        }
        if (args is not [Reference { Place: Memory { Space: not "private" } at }, .. var rest] ||
            Scalar.Of(at.Type) is not { Size: >= 4 } scalar || at.Alignment < scalar.Size)
        {
            throw new RefusalException(
                $"A kernel can use {method.DeclaringType!.Name}.{method.Name} only on a 32- or 64-bit number in an array, or in a group's memory.");
        }
        bool movesBits = method.Name is "Exchange" or "CompareExchange";
        string type = movesBits ? scalar.Bits : scalar.Name, prefix = scalar.Size == 8 ? "atom" : "atomic";
        string[] given = [.. rest.Cast<Number>()
            .Select(arg => movesBits ? $"as_{type}(({scalar.Name}){arg.Text})" : $"({type}){arg.Text}")];
        (string name, string[] operands) = method.Name switch
        {
            "Increment" => ("add", [$"({type})1"]),
            "Decrement" => ("add", [$"({type})-1"]),
            "Read" => ("add", [$"({type})0"]),
            "Exchange" => ("xchg", given),
            "CompareExchange" => ("cmpxchg", [given[1], given[0]]),
            _ => (method.Name.ToLowerInvariant(), given),
        };
        string call = scalar.Kind >= Kind.Float && !movesBits
            ? $"atomic_fetch_{name}_explicit((volatile {at.Space} atomic_{type} *){at.Pointer}, {operands[0]}, memory_order_relaxed)"
            : $"{prefix}_{name}((volatile {at.Space} {type} *){at.Pointer}, {string.Join(", ", operands)})";
        if (((MethodInfo)method).ReturnType == typeof(void))
        {
            k.Add($"{call};");
            return new Null();
        }
        var before = k.Keep(scalar.Kind, $"as_{new Number("", scalar.Kind).Type}({call})", isPure: false);
        return name == "add" ? new Number($"({before.Type})({before.Unsigned} + {operands[0]})", scalar.Kind) : before;
    }

    private static Null? MakeSpan(KernelText k, Type element, Value[] args)
    {
        Row? span = args[1..] switch
        {
            [Allocation { Row: var own, Offset: 0 }, Number { Constant: { } count }]
                when own.First.Type == element && count == own.Lengths[0].Constant => own,
            [Reference { Place: OnHost { Path.Part.Field: var data } }, Number { Constant: { } count }] =>
                Literal(k, element, data, (int)count),
            [Reference { Place: Memory one }] => new(one, [Number.Of(1)]),
            [Row row, .. var range] => Rows.Slice(k, row, [.. range.Cast<Number>()]),
            _ => null,
        };
        if (span is not null)
        {
            ((Reference)args[0]).Place.Store(k, span);
        }
        return span is null ? null : new();
    }

    private static Row Literal(KernelText k, Type element, FieldInfo data, int count)
    {
        var row = Rows.New(k, element, Number.Of(count));
        Rows.Initialize(k, row.First, data, count);
        return row;
    }

    private static Value? OfLiterals(KernelText k, MethodBase method, Value[] args)
    {
        if (method.Name == nameof(RuntimeHelpers.InitializeArray) &&
            args is [Row row, Token { Member: FieldInfo data }])
        {
            Rows.Initialize(k, row.First, data,
                (int)row.Lengths.Aggregate(1L, (all, length) => all * length.Constant!.Value));
            return new Null();
        }
        return method.Name == nameof(RuntimeHelpers.CreateSpan) && args is [Token { Member: FieldInfo all }] &&
            method.GetGenericArguments() is [var element]
            ? Literal(k, element, all, Element.Of(all.FieldType).Size / Element.Of(element).Size) : null;
    }

    // Generic code chooses by `typeof(T) == typeof(float)`.
    private static Value? OfTypes(MethodBase method, Value[] args) => (method.Name, args) switch
    {
        (nameof(Type.GetTypeFromHandle), [Token type]) => type,
        ("op_Equality" or "op_Inequality", [Token a, Token b]) =>
            Number.Of(a == b == (method.Name == "op_Equality") ? 1 : 0),
        _ => null,
    };

    // The compiler's own helpers stay inside the struct. Anywhere else these would get round the checks.
    private static Value? OfInlineArrays(KernelText k, MethodBase method, Value[] args) => (method.Name, args) switch
    {
        ("AsRef", [Reference same]) => same,
        ("As", [Reference { Place: OnHost outside }]) =>
            throw new RefusalException(
            $"A kernel cannot index '{outside.Path.Name}' where it is. Copy it into a variable first.")
            { IsAboutArguments = true },
        ("As", [Reference { Place: Memory all }]) => new Reference(all with { Type = method.GetGenericArguments()[1] }),
        ("Add", [Reference { Place: Memory first }, Number index]) => new Reference(first.At(k, index)),
        ("CreateSpan" or "CreateReadOnlySpan", [Reference { Place: Memory first }, Number count]) =>
            new Row(first, [count]),
        _ => null,
    };
}
