using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;

namespace Yoke.Translation;

/// <summary>With no line, the file is the method's name.</summary>
internal sealed record Location(string File, int Line = 0, int Column = 0)
{
    public override string ToString() => Line > 0 ? $"{File}:{Line}" : File;
}

/// <summary>Where a method's instructions are in the source, and its variables' names, from its portable PDB.</summary>
internal sealed class SourceLines
{
    private static readonly ConditionalWeakTable<Assembly, StrongBox<MetadataReaderProvider?>> Symbols = [];

    private readonly List<(int Offset, Location At)> points = [];
    private readonly Dictionary<int, string> names = [];

    public SourceLines(MethodBase method)
    {
        var provider = Symbols.GetValue(method.Module.Assembly, assembly => new(Open(assembly.Location))).Value;
        if (provider?.GetMetadataReader() is not { } pdb)
        {
            return;
        }
        var handle = MetadataTokens.MethodDefinitionHandle(method.MetadataToken);
        points.AddRange(pdb.GetMethodDebugInformation(handle).GetSequencePoints().Where(point => !point.IsHidden)
            .Select(point => (point.Offset,
                new Location(pdb.GetString(pdb.GetDocument(point.Document).Name), point.StartLine,
                    point.StartColumn))));
        foreach (var variable in pdb.GetLocalScopes(handle)
                     .SelectMany(scope => pdb.GetLocalScope(scope).GetLocalVariables()).Select(pdb.GetLocalVariable))
        {
            names[variable.Index] = pdb.GetString(variable.Name);
        }
    }

    public Location? At(int offset) => points.Count == 0 ? null
        : points[Math.Max(points.FindLastIndex(point => point.Offset <= offset), 0)].At;

    public string? NameOfLocal(int index) => names.GetValueOrDefault(index);

    // Without symbols, messages name only the method.
    private static MetadataReaderProvider? Open(string path)
    {
        try
        {
            using var file = File.Exists(path) ? new PEReader(File.OpenRead(path)) : null;
            return file is not null && file.TryOpenAssociatedPortablePdb(path,
                pdb => File.Exists(pdb) ? new MemoryStream(File.ReadAllBytes(pdb)) : null, out var found, out _)
                ? found : null;
        }
        catch (Exception exception) when (exception is IOException or BadImageFormatException
            or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
