namespace Yoke.Translation;

/// <summary>
/// Compilers use one local for unrelated values. A web is the stores that can reach the same loads, with those loads,
/// and each web gets a variable of its own.
/// </summary>
internal sealed class Webs
{
    private readonly Dictionary<int, int> parents = [];
    private readonly Dictionary<int, int> stores;

    public Webs(List<BasicBlock> blocks)
    {
        var uses = blocks.SelectMany(block => block.Instructions.Select((one, at) => (block, one, at)))
            .Where(use => use.one.Name is "ldloc" or "ldloca" or "stloc").ToList();
        foreach (var own in uses.GroupBy(use => use.one.Operand))
        {
            bool isAddressed = own.Any(use => use.one.Name == "ldloca");
            foreach (var (block, one, at) in own.Where(use => isAddressed || use.one.Name == "ldloc"))
            {
                foreach (var other in isAddressed ? [own.First().one] : StoresReaching(block, at))
                {
                    parents[Of(one)] = Of(other);
                }
            }
        }
        stores = uses.Where(use => use.one.Name != "ldloc").GroupBy(use => Of(use.one))
            .ToDictionary(web => web.Key, web => web.Sum(use => use.one.Name == "stloc" ? 1 : 2));
    }

    public int Of(Instruction one)
    {
        int web = one.Offset;
        while (parents.TryGetValue(web, out int parent) && parent != web)
        {
            web = parent;
        }
        return web;
    }

    public bool IsStoredOnce(Instruction one) => stores.GetValueOrDefault(Of(one)) == 1;

    private static IEnumerable<Instruction> StoresReaching(BasicBlock start, int at)
    {
        long local = start.Instructions[at].Operand;
        var seen = new HashSet<BasicBlock>();
        for (var todo = new Stack<(BasicBlock, int)>([(start, at)]); todo.TryPop(out var next);)
        {
            var (block, end) = next;
            if (block.Instructions.Take(end)
                .LastOrDefault(one => one.Name == "stloc" && one.Operand == local) is { } store)
            {
                yield return store;
                continue;
            }
            block.Predecessors.Where(seen.Add).ToList().ForEach(from => todo.Push((from, from.Instructions.Count)));
        }
    }
}
