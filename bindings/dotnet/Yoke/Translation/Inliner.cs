using System.Reflection;

namespace Yoke.Translation;

/// <summary>
/// One call of a method, written out in place. So each array's kind of memory and each object are known at every use.
/// This part follows the control flow.
/// </summary>
internal sealed partial class Inliner
{
    private readonly KernelText k;
    private readonly MethodBase method;
    private readonly Inliner? caller;
    private readonly SourceLines lines;
    private readonly FlowGraph graph;
    private readonly Block scope;
    private readonly Value[] args;
    private readonly Place result;
    private readonly Dictionary<long, Place> locals = [], changedArgs = [];
    private readonly Dictionary<(BasicBlock, bool IsLoop), Entrance> entrances = [];
    private List<Value> stack = [];

    private Inliner(KernelText k, MethodBase method, MethodBody body, Value[] args, Inliner? caller, Place result)
    {
        (this.k, this.method, this.args, this.caller, this.result) = (k, method, args, caller, result);
        lines = new(method);
        Locate(0);
        graph = new(method, body);
        scope = new(k.At, k.Next(), []);
    }

    /// <summary>Its lines are not the user's, and what it throws can be reported like a bad index.</summary>
    private bool IsLibrary => method.Module.Assembly == typeof(Inliner).Assembly ||
        method.Module.Assembly.GetName().Name is "FSharp.Core" or ['S', 'y', 's', 't', 'e', 'm', '.', ..] ||
        method.DeclaringType?.Name == "<PrivateImplementationDetails>";

    public static Value Call(KernelText k, MethodBase method, Value[] args, Inliner? caller = null)
    {
        for (var outer = caller; outer is not null; outer = outer.caller)
        {
            if (outer.method == method)
            {
                throw new RefusalException(Refusals.Recursion(Types.NameOf(method)));
            }
        }
        var body = method.GetMethodBody() ?? throw CannotCall(method);
        var (at, own) = (k.At, new Block(k.At, k.Next(), []));
        var result = new Variable(own, method is MethodInfo info ? Scalar.Of(info.ReturnType) : null);
        var inliner = new Inliner(k, method, body, args, caller, result);
        int first = k.Statements.Count;
        try
        {
            inliner.Translate();
        }
        catch (Exception exception) when (inliner.IsLibrary && caller?.IsLibrary == false && IsUnforeseen(exception) &&
            exception is not RefusalException { IsAboutArguments: true })
        {
            throw CannotCall(method);
        }
        k.At = at;
        var value = result.Load(k);
        k.Statements.InsertRange(first, own.Variables.Select(variable => new Line(at, variable)));
        return value;
    }

    public static RefusalException CannotCall(MethodBase method) => new(
        $"A kernel cannot call '{Types.NameOf(method.DeclaringType!)}.{Types.NameOf(method)}'. Call it outside the kernel, or write it out.");

    /// <summary>IL that does with a value what no safe code does fails a cast here.</summary>
    public static bool IsUnforeseen(Exception exception) => exception is RefusalException or InvalidCastException;

    private void Locate(int offset) => k.At = IsLibrary ? k.At : lines.At(offset) ?? k.At;

    private void Translate()
    {
        if (graph.Body.ExceptionHandlingClauses is [var clause, ..])
        {
            Locate(clause.TryOffset);
            throw new RefusalException(Refusals.Exceptions);
        }
        k.Statements.Add(scope);
        _ = k.Nest(() =>
        {
            KeepChangedArgs();
            Write(graph.Entry);
        }, scope.Body);
    }

    private void Write(BasicBlock block)
    {
        if (block.Loop is null)
        {
            WriteBefore(block.Following, () => WriteCode(block));
            return;
        }
        WriteBefore(block.AfterLoop, () =>
        {
            var top = entrances[(block, true)] = new(k.Next());
            Pass(top);
            var loop = new Loop(k.At, top.Label, []);
            k.Statements.Add(loop);
            k.LoopDepth++;
            _ = k.Nest(() =>
            {
                Receive(top);
                WriteBefore(block.Following, () => WriteCode(block));
            }, loop.Body);
            k.LoopDepth--;
        });
    }

    // Each labelled block follows a block of OpenCL C that holds all that may jump to it.
    private void WriteBefore(List<BasicBlock> labelled, Action write)
    {
        if (labelled is not [.. var earlier, var last])
        {
            write();
            return;
        }
        var entrance = entrances[(last, false)] = new(k.Next());
        k.Statements.Add(new Block(k.At, entrance.Label, k.Nest(() => WriteBefore(earlier, write))));
        if (entrance.Stack is not null)
        {
            Receive(entrance);
            Write(last);
        }
    }

    private void WriteCode(BasicBlock block)
    {
        Locate(block.Offset);
        if (block.Instructions.Find(Throws) is { } thrower)
        {
            Locate(thrower.Offset);
            if (IsLibrary && block == graph.Entry) // the runtime supplies its real code
            {
                throw CannotCall(method);
            }
            k.Check<InvalidOperationException>("1",
                thrower.Name == "call" && thrower.Member.Name.Contains("Switch", StringComparison.Ordinal)
                ? "No arm of a switch matched"
                : IsLibrary || thrower.Name == "call" ? $"'{Types.NameOf(OutermostLibrary())}' failed"
                : throw new RefusalException(Refusals.Exceptions));
            k.Statements.Add(new Jump(k.At, scope.Label));
            return;
        }
        foreach (var instruction in block.Instructions)
        {
            Locate(instruction.Offset);
            if (instruction.Targets is [] && instruction.Name is not ("ret" or "switch"))
            {
                Step(instruction);
            }
        }
        Leave(block, block.Instructions[^1]);
    }

    private MethodBase OutermostLibrary() => caller is { IsLibrary: true } ? caller.OutermostLibrary() : method;

    private bool Throws(Instruction one) => one.Name is "throw" or "rethrow" || (one.Name == "call" &&
        one.Member is { DeclaringType.Name: var owner } called &&
            called.Name.StartsWith("Throw", StringComparison.Ordinal) &&
        !called.Name.StartsWith("ThrowIf", StringComparison.Ordinal) &&
            (IsLibrary || owner == "<PrivateImplementationDetails>"));

    private void Leave(BasicBlock block, Instruction last)
    {
        switch (last.Name)
        {
            case "ret":
                stack.ForEach(value => result.Store(k, value));
                k.Statements.Add(new Jump(k.At, scope.Label));
                break;
            case "switch":
                WriteCases(block, (Number)Pop(), 0);
                break;
            case "brtrue" or "brfalse":
                Choose(Compare(last.Name == "brtrue" ? "ne" : "eq", Pop(), new Null()), block);
                break;
            case ['b', ..] when block.Successors.Count == 2:
                var (right, left) = (Pop(), Pop());
                Choose(Compare(last.Name[1..], left, right), block);
                break;
            default:
                GoTo(block, block.Successors[0]);
                break;
        }
    }

    private void WriteCases(BasicBlock block, Number value, int index)
    {
        var target = block.Successors[index];
        int last = block.Successors.FindIndex(index, other => other != target) - 1;
        if (last < 0)
        {
            GoTo(block, target);
            return;
        }
        var holds = last == index || value.Constant is not null
            ? Arithmetic.Compare("eq", value, Number.Of(Math.Clamp(value.Constant ?? 0, index, last)))
            : new($"(({value.Text} >= {index}) & ({value.Text} <= {last}))", Kind.Int);
        Choose(holds, () => GoTo(block, target), () => WriteCases(block, value, last + 1));
    }

    private void Choose(Number condition, BasicBlock block) =>
        Choose(condition, () => GoTo(block, block.Successors[0]), () => GoTo(block, block.Successors[1]));

    // The side that comes first in the source is translated first.
    private void Choose(Number condition, Action then, Action otherwise)
    {
        if (condition.Constant is { } known)
        {
            (known != 0 ? then : otherwise)();
            return;
        }
        var (at, before) = (k.At, stack.ToList());
        var second = k.Nest(otherwise);
        (k.At, stack) = (at, before);
        k.Statements.Add(new If(at, condition.Text, k.Nest(then), second));
    }

    private void GoTo(BasicBlock from, BasicBlock to)
    {
        bool isBack = to.Order <= from.Order;
        if (!isBack && !to.HasLabel)
        {
            Write(to);
            return;
        }
        Pass(entrances[(to, isBack)]);
        k.Statements.Add(new Jump(k.At, entrances[(to, isBack)].Label));
    }

    private void Pass(Entrance entrance)
    {
        entrance.Stack ??= [.. stack.Select(_ => new Variable(scope))];
        foreach (var (carried, value) in entrance.Stack.Zip(stack))
        {
            carried.Store(k, value);
        }
    }

    private void Receive(Entrance entrance) => stack = [.. entrance.Stack!.Select(carried => carried.Load(k))];

    private sealed record Entrance(int Label)
    {
        /// <summary>Null until something jumps there.</summary>
        public Variable[]? Stack { get; set; }
    }
}
