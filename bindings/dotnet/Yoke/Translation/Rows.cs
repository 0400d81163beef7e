using System.Reflection;
using System.Runtime.CompilerServices;
using Yoke.Interop;

namespace Yoke.Translation;

/// <summary>Arrays, spans and kept arrays.</summary>
internal static class Rows
{
    public static Memory ElementAt(KernelText k, Row row, params Number[] indices)
    {
        Number? flat = null;
        foreach (var (index, length) in indices.Zip(row.Lengths))
        {
            if (!(index.Constant >= 0 && index.Constant < length.Constant))
            {
                k.Check<IndexOutOfRangeException>($"{index.Text} < 0 || {index.Text} >= {length.Text}",
                    $"An index is outside {Describe(row)}");
            }
            flat = flat is null ? index : k.Keep(Kind.Long, $"(long){flat.Text} * {length.Text} + {index.Text}");
        }
        return row.First.At(k, flat!);
    }

    public static Number Length(KernelText k, Row row) =>
        row.Lengths.Aggregate((a, b) => Arithmetic.Binary(k, "mul", a, b));

    public static Row New(KernelText k, Type element, params Number[] lengths)
    {
        _ = k.TypeOf(element);
        double count = lengths.Aggregate(1.0, (all, length) =>
            length.Constant >= 0 ? all * length.Constant.Value : double.NaN);
        if (!(count * Element.Of(element).Size <= KernelText.MostPrivateBytes))
        {
            throw new RefusalException(Refusals.Allocation(double.IsNaN(count)
                ? "an array whose length is not a constant" : $"an array of over {KernelText.MostPrivateBytes} bytes"));
        }
        var row = new Row(k.Allocate("private", element, (long)count, ""),
            [.. lengths.Select(length => Number.Of(length.Constant!.Value))]);
        EachElement(k, Number.Of((long)count), index => row.First.At(k, index).Store(k, Zero(element)));
        return row;
    }

    public static Value Zero(Type type) => Scalar.Of(type) is { } scalar
        ? scalar.Kind >= Kind.Float ? Number.OfReal(0, scalar.Kind) : Number.Of(0, scalar.Kind)
        : Types.IsStruct(type) ? new Compound(type, [.. Types.PartsOf(type).Select(part => Zero(part.Type))])
        : new Null();

    /// <summary>The compiler keeps an array's literal elements in a field.</summary>
    public static void Initialize(KernelText k, Memory first, FieldInfo data, int count)
    {
        var elements = Array.CreateInstance(first.Type, count);
        RuntimeHelpers.InitializeArray(elements, data.FieldHandle);
        var scalar = Scalar.Of(first.Type)!;
        for (int i = 0; i < count; i++)
        {
            object own = elements.GetValue(i)!;
            first.At(k, Number.Of(i)).Store(k, scalar.Kind >= Kind.Float
                ? Number.OfReal(own is float single ? single : (double)own, scalar.Kind)
                : Number.Of(HostPath.BitsOf(own, 0, scalar), scalar.Kind));
        }
    }

    /// <summary>A method of an array, a span or a kept array, or one that makes a span; else null.</summary>
    public static Value? Call(KernelText k, MethodBase method, Value[] args)
    {
        if (args is [Reference { Place: var self }, ..] && !method.IsStatic && Types.IsSpan(method.DeclaringType))
        {
            args = [self.Load(k), .. args[1..]];
        }
        if (args is not [Row row, .. var rest])
        {
            return null;
        }
        Number[] numbers = [.. rest.OfType<Number>()];
        switch (method.Name)
        {
            case "get_Length" or "get_LongLength":
                return Arithmetic.Narrow(k, Length(k, row), Scalar.Of(((MethodInfo)method).ReturnType)!);
            case "get_IsEmpty":
                return Arithmetic.Compare("eq", row.Lengths[0], Number.Of(0));
            case "GetLength" or "GetUpperBound" or "GetLowerBound"
                when numbers[0].Constant is >= 0 and { } axis && axis < row.Lengths.Length:
                return method.Name == "GetLength" ? row.Lengths[axis]
                    : method.Name == "GetLowerBound" ? Number.Of(0)
                    : Arithmetic.Binary(k, "sub", row.Lengths[axis], Number.Of(1));
            case "get_Item" or "Address":
                return new Reference(ElementAt(k, row, numbers));
            case "Get":
                return ElementAt(k, row, numbers).Load(k);
            case "Set":
                ElementAt(k, row, numbers[..row.Lengths.Length]).Store(k, rest[^1]);
                return new Null();
            case "op_Implicit" or "AsSpan" or "Slice"
                when numbers.Length == rest.Length && Types.IsSpan(((MethodInfo)method).ReturnType):
                return Slice(k, row, numbers);
            case "Fill" or "Clear" when rest.Length == (method.Name == "Fill" ? 1 : 0):
                EachElement(k, Length(k, row), index =>
                    row.First.At(k, index).Store(k, rest is [var one] ? one : Zero(row.First.Type)));
                return new Null();
            default:
                return null;
        }
    }

    public static Row Slice(KernelText k, Row row, Number[] range)
    {
        if (range is not [var start, ..])
        {
            return row;
        }
        string all = row.Lengths[0].Text,
            beyond = range is [_, var count] ? $" || {count.Text} < 0 || {count.Text} > {all} - {start.Text}" : "";
        k.Check<ArgumentOutOfRangeException>($"{start.Text} < 0 || {start.Text} > {all}{beyond}",
            $"A slice is outside {Describe(row)}");
        return new(row.First.At(k, start),
            [range is [_, var length] ? length : k.Keep(Kind.Int, $"{all} - {start.Text}")]);
    }

    private static string Describe(Row row) =>
        row.First.Name == "" ? "an array that the kernel has made" : $"'{row.First.Name}'";

    private static void EachElement(KernelText k, Number count, Action<Number> body)
    {
        var index = new Number($"t{k.Next()}", Kind.Int);
        k.Add($"for (int {index.Text} = 0; {index.Text} < {count.Text}; {index.Text}++) {{");
        body(index);
        k.Add("}");
    }
}
