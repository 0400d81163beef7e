using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Yoke;

internal static partial class LayoutTests
{
    public static string[] Arguments { get; set; } = [];

    public static void StructsAndEnumsMatchTheHeader()
    {
        var types = typeof(Devices).Assembly.GetTypes().Where(type => type.Namespace != "Yoke.Translation").ToList();
        var structs = types.Where(type =>
            type.Name.StartsWith("yoke_", StringComparison.Ordinal) && !type.IsEnum).ToList();
        Check.That(structs.Count == 21 && types.Where(type => type.IsEnum).All(type => Prefix(type) is not null));
        var facts = structs.SelectMany(FactsOfStruct).Concat(types.Where(type => type.IsEnum).SelectMany(FactsOfEnum));

        using var compiler = Process.Start(new ProcessStartInfo(Arguments[0],
            ["-fsyntax-only", "-I", Arguments[1], "-xc", "-"])
        { RedirectStandardInput = true })!;
        compiler.StandardInput.Write(
            "#include <yoke.h>\n" + string.Concat(facts.Select(fact => $"_Static_assert({fact}, \"{fact}\");\n")));
        compiler.StandardInput.Close();
        compiler.WaitForExit();
        Check.That(compiler.ExitCode == 0);
    }

    private static int SizeOf(Type type) => System.Runtime.CompilerServices.RuntimeHelpers.SizeOf(type.TypeHandle);

    private static IEnumerable<string> FactsOfStruct(Type type) => type.GetFields()
        .Select(field => $"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)} && " +
                         $"sizeof((({type.Name} *)0)->{field.Name}) == {SizeOf(field.FieldType)}")
        .Append($"sizeof({type.Name}) == {SizeOf(type)}");

    private static IEnumerable<string> FactsOfEnum(Type type) =>
        type.GetFields(BindingFlags.Public | BindingFlags.Static).Select(field =>
        $"YOKE_{(field.Name == "Ok" ? "" : Prefix(type))}{WordStart().Replace(field.Name, "_").ToUpperInvariant()} == {field.GetRawConstantValue()}");

    private static string? Prefix(Type type) => type.Name switch
    {
        "yoke_type" or nameof(DeviceKind) or nameof(Operation) => "",
        "yoke_arg_kind" => "ARG_",
        nameof(Figure) => "BY_",
        nameof(ParameterKind) => "PARAM_",
        nameof(Status) => "ERROR_",
        nameof(MathMode) => "MATH_",
        nameof(ChannelOrder) => "ORDER_",
        nameof(SamplerAddressing) => "ADDRESS_",
        nameof(Reduction) => "REDUCE_",
        _ => null,
    };

    [GeneratedRegex("(?<=[a-z])(?=[A-Z])")]
    private static partial Regex WordStart();
}
