using System.Reflection;
using System.Reflection.Emit;

namespace Yoke.Translation;

/// <summary>
/// An instruction of IL. Short forms have the long one's name, and tokens are resolved only when they are asked for.
/// </summary>
internal sealed record Instruction(MethodBase Owner, int Offset, OpCode Code, string Name, long Operand, int[] Targets)
{
    private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    public bool FallsThrough => Code.FlowControl is not (FlowControl.Branch or FlowControl.Return or FlowControl.Throw);

    public MemberInfo Member => Owner.Module.ResolveMember((int)Operand, Owner.DeclaringType?.GetGenericArguments(),
        Owner.IsGenericMethod ? Owner.GetGenericArguments() : null)!;

    public static List<Instruction> ReadAll(MethodBase method, byte[] bytes)
    {
        var all = new List<Instruction>();
        for (int at = 0; at < bytes.Length;)
        {
            int start = at;
            var code = Codes[bytes[at] == 0xFE ? (short)(0xFE00 | bytes[at + 1]) : bytes[at]];
            at += code.Size;
            (long operand, int size) = ReadOperand(code.OperandType, bytes, at);
            int first = at + size;
            at = first + (code.OperandType == OperandType.InlineSwitch ? 4 * (int)operand : 0);
            int[] targets = code.OperandType switch
            {
                OperandType.InlineBrTarget or OperandType.ShortInlineBrTarget => [at + (int)operand],
                OperandType.InlineSwitch =>
                    [.. Enumerable.Range(0, (int)operand).Select(i => at + BitConverter.ToInt32(bytes, first + 4 * i))],
                _ => [],
            };
            (string name, operand) = LongForm(code.Name!, operand);
            all.Add(new(method, start, code, name, operand, targets));
        }
        return all;
    }

    private static (long Value, int Size) ReadOperand(OperandType type, byte[] bytes, int at) => type switch
    {
        OperandType.InlineNone => (0, 0),
        OperandType.ShortInlineVar => (bytes[at], 1),
        OperandType.ShortInlineI or OperandType.ShortInlineBrTarget => ((sbyte)bytes[at], 1),
        OperandType.InlineVar => (BitConverter.ToUInt16(bytes, at), 2),
        OperandType.InlineI8 or OperandType.InlineR => (BitConverter.ToInt64(bytes, at), 8),
        _ => (BitConverter.ToInt32(bytes, at), 4),
    };

    private static (string Name, long Operand) LongForm(string name, long operand) => name switch
    {
        "ldc.i4.m1" => ("ldc.i4", -1),
        [.. var rest, '.', 's'] => (rest, operand),
        [.. var rest, '.', >= '0' and <= '8'] => (rest, name[^1] - '0'),
        _ => (name, operand),
    };
}
