using System.Reflection;

namespace Yoke.Translation;

/// <summary>How a method is called.</summary>
internal enum Form
{
    /// <summary>With arguments, once for each work-item.</summary>
    Kernel,
    /// <summary>With the work-item's ids.</summary>
    For,
    /// <summary>With indices, and its results are added up.</summary>
    Sum,
}

/// <summary>From a method to a kernel. It needs no value, so the build can run it too.</summary>
internal static class Translator
{
    /// <summary>A sum's work-items form rows of this width. Each adds up part of a column.</summary>
    public const int SumWidth = 256;

    /// <exception cref="RefusalException">No device can run it.</exception>
    public static KernelText Translate(MethodInfo method, Form form)
    {
        var k = new KernelText(new SourceLines(method).At(0) ?? new($"{method.DeclaringType}.{method.Name}"));
        try
        {
            Value[] target = method.IsStatic ? [] : [method.DeclaringType!.IsValueType
                ? new Reference(new OnHost(new(method.DeclaringType, "")))
                : new Captured(new(method.DeclaringType, ""))];
            if (form == Form.Sum)
            {
                WriteSum(k, method, target);
                return k;
            }
            _ = Inliner.Call(k, method, [.. target, .. method.GetParameters().Select(parameter => form == Form.For
                ? k.Keep(Kind.Int, $"(int)get_global_id({parameter.Position})") : Argument(k, parameter))]);
            return k;
        }
        catch (Exception exception) when (Inliner.IsUnforeseen(exception))
        {
            var refusal = exception as RefusalException
                ?? new("A kernel cannot do this with an object or a pointer. Use numbers, structs and arrays.");
            (refusal.File, refusal.Line, refusal.Column) = (k.At.File, k.At.Line, k.At.Column);
            throw refusal;
        }
    }

    private static Value Argument(KernelText k, ParameterInfo parameter) => parameter.ParameterType.IsByRef
        ? throw new RefusalException(Refusals.CapturedWrite(parameter.Name!))
        : k.Import(new(parameter.ParameterType, parameter.Name ?? "argument", parameter.Position));

    // The arguments are the count, the rounds and the array for the items' sums. Reals carry their rounding error
    // along.
    private static void WriteSum(KernelText k, MethodInfo method, Value[] target)
    {
        var type = Scalar.Of(method.ReturnType) is { Size: >= 4 } scalar ? scalar
            : throw new RefusalException(
            $"ForSum adds up 32- and 64-bit numbers, and not {Types.NameOf(method.ReturnType)}. Convert the result.");
        var (count, rounds) = ((Number)k.Import(new(typeof(int), "count", 0)),
            (Number)k.Import(new(typeof(int), "rounds", 1)));
        var sums = (Row)k.Import(new(method.ReturnType.MakeArrayType(), "sums", 2));
        bool isReal = type.Kind >= Kind.Float;
        k.Add($"{(isReal ? type.Name : type.Bits)} sum = 0, error = 0;");
        k.Add($"for (int turn = 0; turn < {rounds.Text}; turn++) {{");
        string index = k.Keep("uint",
            $"((uint)get_global_id(1) * {rounds.Text} + turn) * {SumWidth} + (uint)get_global_id(0)");
        k.Add($"if ({index} < {count.Unsigned}) {{");
        k.LoopDepth++;
        string term = ((Number)Inliner.Call(k, method, [.. target, new Number($"(int){index}", Kind.Int)])).Text;
        k.Add(isReal
            ? $"{type.Name} next = sum + {term}, part = next - sum; error += (sum - (next - part)) + ({term} - part); sum = next; }} }}" : $"sum += {term}; }} }}");
        sums.First.At(k, new($"(get_global_id(1) * {SumWidth} + get_global_id(0))", Kind.Long))
            .Store(k, new Number(isReal ? "(isfinite(error) ? sum + error : sum)" : "sum", type.Kind));
    }
}
