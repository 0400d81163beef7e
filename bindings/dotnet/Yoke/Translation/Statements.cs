using System.Globalization;
using System.Text;

namespace Yoke.Translation;

internal abstract record Statement(Location At);

/// <summary>A pure one only names a value, and touches no memory.</summary>
internal sealed record Line(Location At, string Text, bool IsPure = false) : Statement(At);

/// <summary>Stops the work-item with that site's exception if the condition holds.</summary>
internal sealed record Check(Location At, int Site, string Fails) : Statement(At);

internal sealed record If(Location At, string Condition, List<Statement> Then, List<Statement> Else) : Statement(At);

/// <summary>Goes to the end of the block, or the start of the loop, that has this label.</summary>
internal sealed record Jump(Location At, int Label) : Statement(At);

internal sealed record Block(Location At, int Label, List<Statement> Body) : Statement(At)
{
    public List<string> Variables { get; } = [];
}

internal sealed record Loop(Location At, int Label, List<Statement> Body) : Statement(At);

/// <summary>
/// Writes statements as OpenCL C. A jump becomes nothing, `break` or `continue` where it can, and else leaves a block.
/// </summary>
internal sealed class Printer(Func<Check, string?> onFailure)
{
    private readonly StringBuilder text = new();
    private readonly HashSet<int> jumpedTo = [];
    private (int[] Next, int[] Exits) loop = ([], []);

    public string Print(List<Statement> body)
    {
        Print(body, []);
        return text.ToString();
    }

    private void Write(Location at, string line)
    {
        string file = string.Concat(at.File.Select(c => c is '\\' or '"' or '?' ? $"\\{c}" : c < ' ' ? " " : $"{c}"));
        _ = text.Append(CultureInfo.InvariantCulture, $"#line {Math.Max(at.Line, 1)} \"{file}\"\n{line}\n");
    }

    // `next` are the labels that control comes to after the list.
    private void Print(List<Statement> body, int[] next)
    {
        for (int i = 0; i < body.Count; i++)
        {
            Print(body[i], i + 1 == body.Count ? next
                : body[i + 1] is Jump jump ? LabelsAt(jump, i + 2 == body.Count ? next : []) : []);
        }
    }

    private static int[] LabelsAt(Jump jump, int[] next) => next.Contains(jump.Label) ? next : [jump.Label];

    private void Print(Statement statement, int[] next)
    {
        switch (statement)
        {
            case Line line:
                Write(line.At, line.Text);
                break;
            case Check check when onFailure(check) is { } record:
                Write(check.At, $"if ({check.Fails}) {{ {record}; return; }}");
                break;
            case Jump jump when !next.Contains(jump.Label):
                Write(jump.At, TextOf(jump));
                break;
            case If choice:
                Print(WithLaterTests(choice), next);
                break;
            case Block block:
                Write(block.At, $"{{ {string.Join(" ", block.Variables)}");
                Print(block.Body, [block.Label, .. next]);
                Write(block.At, jumpedTo.Contains(block.Label) ? $"}} end{block.Label}:;" : "}");
                break;
            case Loop own:
                var outer = loop;
                loop = ([own.Label], next);
                Write(own.At, "for (;;) {");
                Print(own.Body, loop.Next);
                Write(own.At, jumpedTo.Contains(own.Label) ? $"end{own.Label}:; }}" : "}");
                loop = outer;
                break;
            default:
                break;
        }
    }

    private string TextOf(Jump jump)
    {
        if (loop.Next.Contains(jump.Label) || loop.Exits.Contains(jump.Label))
        {
            return loop.Next.Contains(jump.Label) ? "continue;" : "break;";
        }
        _ = jumpedTo.Add(jump.Label);
        return $"goto end{jump.Label};";
    }

    private static (Jump Jump, string When, List<Statement> Otherwise)? AsExit(If choice) =>
        choice.Then is [Jump then] ? (then, choice.Condition, choice.Else)
        : choice.Else is [Jump other] ? (other, $"!{choice.Condition}", choice.Then) : null;

    // IL has a branch for each side of `&&` and `||`. As one test they cost lanes one mask, and a loop one exit.
    private If WithLaterTests(If choice)
    {
        while (AsExit(choice) is var (jump, when, otherwise) && otherwise is [.. var before, If later] &&
               AsExit(later) is var (same, also, rest) && same.Label == jump.Label &&
               before.TrueForAll(one => one is Line { IsPure: true } ||
                   (one is Check check && onFailure(check) is null)))
        {
            Print(before, []);
            choice = new(choice.At, $"({when} || {also})", [jump], rest);
        }
        return choice;
    }

    // A side that only leaves comes first, and the other then needs no `else`. So a loop's test is its first statement.
    private void Print(If choice, int[] next)
    {
        int Rank(List<Statement> side) => side is [Jump only] ? next.Contains(only.Label) ? 2 : 0
            : side is [.., Jump last] && !next.Contains(last.Label) ? 1 : side is [] ? 2 : 1;
        bool swaps = Rank(choice.Else) < Rank(choice.Then);
        var (first, second) = swaps ? (choice.Else, choice.Then) : (choice.Then, choice.Else);
        bool leaves = first is [.., Jump jump] && !next.Contains(jump.Label);
        Write(choice.At, swaps ? $"if (!{choice.Condition}) {{" : $"if ({choice.Condition}) {{");
        Print(first, next);
        Write(choice.At, leaves || Rank(second) == 2 ? "} {" : "} else {");
        Print(second, next);
        Write(choice.At, "}");
    }
}
