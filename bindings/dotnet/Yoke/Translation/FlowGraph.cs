using System.Reflection;

namespace Yoke.Translation;

internal sealed class BasicBlock(List<Instruction> instructions)
{
    public List<Instruction> Instructions => instructions;
    public int Offset => instructions[0].Offset;

    /// <summary>The targets of its last instruction, and then the block that it falls into.</summary>
    public List<BasicBlock> Successors { get; } = [];
    public List<BasicBlock> Predecessors { get; } = [];

    /// <summary>In reverse postorder, in which only a loop's back edges go down.</summary>
    public int Order { get; set; } = -1;
    public BasicBlock? Dominator { get; set; }

    /// <summary>Of the loop that it heads; else null.</summary>
    public HashSet<BasicBlock>? Loop { get; set; }

    /// <summary>It is reached by a jump. Other blocks stand where their one predecessor branches to them.</summary>
    public bool HasLabel { get; set; }

    /// <summary>The labelled blocks that follow its code: within its loop, and after that loop.</summary>
    public List<BasicBlock> Following { get; } = [];
    public List<BasicBlock> AfterLoop { get; } = [];
}

/// <summary>
/// A method's blocks, arranged by their dominators into nested loops and blocks, as in Ramsey's "Beyond Relooper".
/// </summary>
internal sealed class FlowGraph
{
    public FlowGraph(MethodBase method, MethodBody body)
    {
        (Body, Instructions) = (body, Instruction.ReadAll(method, body.GetILAsByteArray()!));
        var blocks = InReversePostorder(Entry = Connect(Instructions));
        foreach (var block in blocks.Skip(1))
        {
            block.Dominator = block.Predecessors.Where(from => from.Order < block.Order).Aggregate(CommonDominator);
        }
        Webs = new(blocks);
        blocks.ForEach(FindLoop);
        var headers = blocks.FindAll(block => block.Loop is not null);
        blocks.Skip(1).ToList().ForEach(block => Place(block, headers));
    }

    public MethodBody Body { get; }
    public List<Instruction> Instructions { get; }
    public BasicBlock Entry { get; }
    public Webs Webs { get; }

    private static BasicBlock Connect(List<Instruction> instructions)
    {
        var targets = instructions.SelectMany(one => one.Targets).ToHashSet();
        var blocks = new List<BasicBlock>();
        foreach (var one in instructions)
        {
            if (targets.Contains(one.Offset) ||
                blocks.LastOrDefault()?.Instructions[^1] is not { FallsThrough: true, Targets: [] })
            {
                blocks.Add(new([]));
            }
            blocks[^1].Instructions.Add(one);
        }
        var byOffset = blocks.ToDictionary(block => block.Offset);
        for (int i = 0; i < blocks.Count; i++)
        {
            var last = blocks[i].Instructions[^1];
            blocks[i].Successors.AddRange(last.Targets.Select(offset => byOffset[offset]));
            blocks[i].Successors.AddRange(blocks.Skip(i + 1).Take(last.FallsThrough ? 1 : 0));
        }
        return blocks[0];
    }

    private static List<BasicBlock> InReversePostorder(BasicBlock entry)
    {
        var done = new List<BasicBlock>();
        var seen = new HashSet<BasicBlock> { entry };
        for (var path = new Stack<BasicBlock>([entry]); path.TryPeek(out var block);)
        {
            if (block.Successors.Where(next => !seen.Contains(next)).MaxBy(next => next.Offset) is { } unseen)
            {
                _ = seen.Add(unseen);
                path.Push(unseen);
                continue;
            }
            done.Add(path.Pop());
            block.Successors.ForEach(next => next.Predecessors.Add(block));
        }
        done.Reverse();
        for (int i = 0; i < done.Count; i++)
        {
            done[i].Order = i;
        }
        return done;
    }

    private static BasicBlock CommonDominator(BasicBlock a, BasicBlock b)
    {
        while (a != b)
        {
            (a, b) = a.Order > b.Order ? (a.Dominator!, b) : (a, b.Dominator!);
        }
        return a;
    }

    private static void FindLoop(BasicBlock header)
    {
        var todo = new Stack<BasicBlock>(header.Predecessors.Where(from => from.Order >= header.Order));
        if (todo.Any(from => CommonDominator(from, header) != header))
        {
            throw new RefusalException("A kernel cannot jump into the middle of a loop. Enter the loop at its top.");
        }
        header.Loop = todo.Count > 0 ? [header] : null;
        while (todo.TryPop(out var block))
        {
            if (header.Loop!.Add(block))
            {
                block.Predecessors.ForEach(todo.Push);
            }
        }
    }

    // What stands before a `break` or `return` in the source stays inside the loop, and what follows the loop does not.
    private static void Place(BasicBlock block, List<BasicBlock> headers)
    {
        var left = headers.Find(header => header.Loop!.Contains(block.Dominator!) && !header.Loop.Contains(block));
        block.HasLabel = block.Predecessors.Count(from => from.Order < block.Order) > 1 ||
                         (left is not null && left.Loop!.All(inside => inside.Offset < block.Offset));
        if (block.HasLabel)
        {
            (left?.AfterLoop ?? block.Dominator!.Following).Add(block);
        }
    }
}
