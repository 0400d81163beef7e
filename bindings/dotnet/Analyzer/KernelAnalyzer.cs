using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Reflection;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;
using Yoke.Translation;

namespace Yoke.Analyzer;

/// <summary>
/// Shows in the editor what the translator will refuse. It reports only what is certain from the source, and leaves the
/// rest to the build.
/// </summary>
[DiagnosticAnalyzer(LanguageNames.CSharp)]
public sealed class KernelAnalyzer : DiagnosticAnalyzer
{
    private static readonly DiagnosticDescriptor Rule =
        new(Refusals.Id, "This cannot run on a device", "{0}", "Yoke", DiagnosticSeverity.Error,
            isEnabledByDefault: true);

    // The facade that this is built with lacks CancellationToken, so the compiler cannot bind calls that take one.
    private static readonly MethodInfo GetSyntax = typeof(SyntaxReference).GetMethod("GetSyntax"),
        GetOperation = typeof(SemanticModel).GetMethod("GetOperation");

    /// <inheritdoc/>
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => ImmutableArray.Create(Rule);

    /// <inheritdoc/>
    public override void Initialize(AnalysisContext context)
    {
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.None);
        context.EnableConcurrentExecution();
        context.RegisterOperationAction(Visit, OperationKind.DelegateCreation, OperationKind.MethodBody,
            OperationKind.LocalFunction);
    }

    private static void Visit(OperationAnalysisContext context)
    {
        var kernel = context.Operation switch
        {
            IDelegateCreationOperation made when IsPassedAsKernel(made) =>
                (made.Target as IAnonymousFunctionOperation)?.Symbol
                    ?? (made.Target as IMethodReferenceOperation)?.Method,
            ILocalFunctionOperation local when IsMarked(local.Symbol) => local.Symbol,
            IMethodBodyOperation when context.ContainingSymbol is IMethodSymbol method && IsMarked(method) => method,
            _ => null,
        };
        bool isFoundAnyway = kernel is not null && IsMarked(kernel) && context.Operation is IDelegateCreationOperation;
        if (kernel is not null && !isFoundAnyway)
        {
            new Walk(context, kernel).Enter(kernel);
        }
    }

    private static bool IsMarked(ISymbol method) =>
        method.GetAttributes().Any(attribute => attribute.AttributeClass?.ToDisplayString() == "Yoke.KernelAttribute");

    private static bool IsPassedAsKernel(IOperation made) =>
        made.Parent is IConversionOperation outer ? IsPassedAsKernel(outer)
        : made.Parent is IArgumentOperation
        {
            Parameter:
            {
                Name: "kernel" or "body",
                ContainingAssembly.Name: "Yoke"
            }
        };

    private sealed class Walk(OperationAnalysisContext context, IMethodSymbol kernel)
    {
        private readonly HashSet<ISymbol> seen = new(SymbolEqualityComparer.Default),
            open = new(SymbolEqualityComparer.Default);

        public void Enter(IMethodSymbol method)
        {
            var syntax = method.DeclaringSyntaxReferences.FirstOrDefault() is { } place
                ? (SyntaxNode)GetSyntax.Invoke(place, [CancellationToken.None]) : null;
            if (syntax is null || !context.Compilation.ContainsSyntaxTree(syntax.SyntaxTree) || !seen.Add(method))
            {
                return;
            }
            _ = open.Add(method);
            var model = context.Compilation.GetSemanticModel(syntax.SyntaxTree);
            var body = (IOperation?)GetOperation.Invoke(model, [syntax, CancellationToken.None]);
            // In generic code, the type arguments may rule a branch out.
            if (body is not null && !body.Descendants().Any(inner => inner is ITypeOfOperation))
            {
                VisitWithin(body);
            }
            _ = open.Remove(method);
        }

        private static bool IsDropped(IOperation operation) =>
            operation is ILocalFunctionOperation or INameOfOperation or IAttributeOperation ||
            (operation is IConditionalOperation choice && MayBeSettled(choice.Condition)) ||
                (operation is IInvocationOperation call &&
            call.TargetMethod.GetAttributes()
                .Any(attribute => attribute.AttributeClass?.Name == "ConditionalAttribute"));

        // The translator leaves out what a constant rules out, also one that a caller passes.
        private static bool MayBeSettled(IOperation condition) => condition.DescendantsAndSelf().Any(part =>
            part.Type?.SpecialType == SpecialType.System_Boolean &&
            (part.ConstantValue.HasValue || part is IParameterReferenceOperation or ILocalReferenceOperation));

        private static IMethodSymbol? CalledBy(IOperation operation) => operation switch
        {
            IInvocationOperation call => call.TargetMethod.OriginalDefinition,
            IObjectCreationOperation made => made.Constructor?.OriginalDefinition,
            IBinaryOperation binary => binary.OperatorMethod?.OriginalDefinition,
            _ => null,
        };

        private void VisitWithin(IOperation outer)
        {
            foreach (var operation in outer.ChildOperations.Where(operation => !IsDropped(operation)))
            {
                if (RefusalOf(operation) is { } refusal)
                {
                    context.ReportDiagnostic(Diagnostic.Create(Rule, operation.Syntax.GetLocation(), refusal));
                    continue;
                }
                VisitWithin(operation);
                if (CalledBy(operation) is { } called)
                {
                    Enter(called);
                }
            }
        }

        private string? RefusalOf(IOperation operation) => operation switch
        {
            IThrowOperation or ITryOperation or ILockOperation => Refusals.Exceptions,
            { Type.SpecialType: SpecialType.System_String, ConstantValue.HasValue: false }
                or ILiteralOperation
            {
                Type.SpecialType: SpecialType.System_String,
                Parent.ConstantValue.HasValue: false
            } => Refusals.Strings,
            IObjectCreationOperation { Type: { IsReferenceType: true, Name: not "Tuple" } type } =>
                Refusals.Allocation($"a {type.Name}"),
            IDelegateCreationOperation => Refusals.Allocation("a delegate"),
            IArrayCreationOperation made when made.DimensionSizes.Any(size =>
                size is IArrayElementReferenceOperation) =>
                Refusals.Allocation("an array whose length is not a constant"),
            IInvocationOperation
            {
                Instance.Type: { TypeKind: TypeKind.Delegate or TypeKind.Interface }
                or { TypeKind: TypeKind.Class, IsAbstract: true }
            } call
                when call.TargetMethod is { IsAbstract: true } or { MethodKind: MethodKind.DelegateInvoke } =>
                    Refusals.VirtualCall(call.TargetMethod.Name),
            IInvocationOperation call when open.Contains(CalledBy(call)!) &&
                SymbolEqualityComparer.Default.Equals(call.TargetMethod, CalledBy(call)) =>
                Refusals.Recursion(call.TargetMethod.Name),
            IAssignmentOperation assignment => WriteTo(assignment.Target),
            IIncrementOrDecrementOperation step => WriteTo(step.Target),
            _ => null,
        };

        private string? WriteTo(IOperation target) => target switch
        {
            ILocalReferenceOperation { Local: var local } when IsOutside(local) => Refusals.CapturedWrite(local.Name),
            IParameterReferenceOperation { Parameter: var parameter } when IsOutside(parameter) =>
                Refusals.CapturedWrite(parameter.Name),
            IFieldReferenceOperation { Field: { IsStatic: true } or { ContainingType.IsReferenceType: true } } own =>
                Refusals.CapturedWrite(own.Field.Name),
            IFieldReferenceOperation { Instance: { } instance } => WriteTo(instance),
            _ => null,
        };

        // It belongs to a method that the kernel is written inside.
        private bool IsOutside(ISymbol variable)
        {
            for (var outer = kernel.ContainingSymbol; outer is IMethodSymbol; outer = outer.ContainingSymbol)
            {
                if (SymbolEqualityComparer.Default.Equals(outer, variable.ContainingSymbol))
                {
                    return !seen.Contains(outer);
                }
            }
            return false;
        }
    }
}
