using System.Reflection;
using System.Runtime.CompilerServices;
using Yoke.Interop;

namespace Yoke.Translation;

// What each instruction does to the stack.
internal sealed partial class Inliner
{
    private Type? constrained;

    private static RefusalException Pointers => new("A kernel cannot use pointers. Use an array, a span or `ref`.");

    private static bool IsClosure(Type? type) =>
        type is not null && (type.Name.StartsWith("FSharpFunc`", StringComparison.Ordinal) || IsClosure(type.BaseType));

    private Value Pop()
    {
        var value = stack[^1];
        stack.RemoveAt(stack.Count - 1);
        return value;
    }

    private Value[] Pop(int count) =>
        [.. Enumerable.Range(0, count).Select(_ => Pop()).ToArray().AsEnumerable().Reverse()];

    private void KeepChangedArgs()
    {
        var parameters = method.GetParameters();
        int first = method.IsStatic ? 0 : 1;
        for (int i = first; i < args.Length; i++)
        {
            var (type, index) = (parameters[i - first].ParameterType, i);
            if (graph.Instructions.Exists(one => one.Name is "starg" or "ldarga" && one.Operand == index))
            {
                (changedArgs[i] = Variable.For(k, scope, type)).Store(k, args[i]);
            }
            else if (args[i] is Number number && Scalar.Of(type) is { } scalar)
            {
                args[i] = Arithmetic.Narrow(k, number, scalar);
            }
        }
    }

    private Place Local(Instruction one)
    {
        (int web, int index) = (graph.Webs.Of(one), (int)one.Operand);
        if (!locals.TryGetValue(web, out var place))
        {
            place = Variable.For(k, scope, graph.Body.LocalVariables[index].LocalType, lines.NameOfLocal(index));
            locals[web] = place = place is Variable own ? own with { IsStoredOnce = graph.Webs.IsStoredOnce(one) }
                : place;
        }
        return place;
    }

    private void Step(Instruction one)
    {
        if (Evaluate(one, one.Name.Split('.')[0]) is { } value)
        {
            stack.Add(value);
        }
    }

    private Value? Evaluate(Instruction one, string word) => word switch
    {
        "nop" or "break" or "readonly" or "tail" or "volatile" or "unaligned" => null,
        "dup" => stack[^1],
        "ldnull" => new Null(),
        "ldtoken" => new Token(one.Member),
        "sizeof" => Number.Of(Element.Of((Type)one.Member).Size),
        "ldc" => one.Name switch
        {
            "ldc.r4" => Number.OfReal(BitConverter.Int32BitsToSingle((int)one.Operand), Kind.Float),
            "ldc.r8" => Number.OfReal(BitConverter.Int64BitsToDouble(one.Operand), Kind.Double),
            _ => Number.Of(one.Operand, one.Name == "ldc.i8" ? Kind.Long : Kind.Int),
        },
        "ldarg" => changedArgs.TryGetValue(one.Operand, out var changed) ? changed.Load(k) : args[one.Operand],
        "ldarga" => new Reference(changedArgs[one.Operand]),
        "ldloc" => Local(one).Load(k),
        "ldloca" => new Reference(Local(one)),
        "ldind" or "ldobj" => Pointee(Pop(), one).Load(k),
        "ldfld" => LoadField(Pop(), (FieldInfo)one.Member),
        "ldflda" => new Reference(FieldOf(Pop(), (FieldInfo)one.Member)),
        "ldsfld" => k.Import(HostPath.Static((FieldInfo)one.Member)),
        "ldsflda" => new Reference(new OnHost(HostPath.Static((FieldInfo)one.Member))),
        "ldlen" => ((Row)Pop()).Lengths[0],
        "ldelem" => Pointee(new Reference(PopElement()), one).Load(k),
        "ldelema" => new Reference(PopElement()),
        "add" or "sub" or "mul" or "div" or "rem" or "and" or "or" or "xor" or "shl" or "shr" => Pop(2) switch
        {
            [Number a, Number b] => Arithmetic.Binary(k, one.Name, a, b),
            [Allocation room, Number { Constant: { } by }] when word == "add" =>
                room with { Offset = room.Offset + (int)by },
            _ => throw Pointers,
        },
        "neg" or "not" when Pop() is Number a =>
            k.Keep(a.Kind, word == "not" ? $"~{a.Text}" : a.IsReal ? $"-{a.Text}" : $"({a.Type})-{a.Unsigned}"),
        "ceq" or "cgt" or "clt" when Pop(2) is [var a, var b] => Kept(Compare(one.Name[1..], a, b)),
        "conv" => Pop() is Number number ? Arithmetic.Convert(k, one.Name, number) : throw Pointers,
        "call" or "callvirt" => Call(one),
        "newobj" => Construct((ConstructorInfo)one.Member),
        "newarr" => Rows.New(k, (Type)one.Member, (Number)Pop()),
        "localloc" => Pop() is Number { Constant: >= 0 and <= int.MaxValue and { } bytes } ? Allocate(one, (int)bytes)
            : throw new RefusalException(Refusals.Allocation("an array whose length is not a constant")),
        "box" or "unbox" or "castclass" or "isinst" => Cast(one, Pop()),
        "ldstr" => throw new RefusalException(Refusals.Strings),
        "ldftn" or "ldvirtftn" => throw new RefusalException(Refusals.Allocation("a delegate")),
        _ => Execute(one, word),
    };

    private Value? Execute(Instruction one, string word)
    {
        switch (word)
        {
            case "pop":
                _ = Pop();
                break;
            case "constrained":
                constrained = (Type)one.Member;
                break;
            case "starg" or "stloc":
                (word == "starg" ? changedArgs[one.Operand] : Local(one)).Store(k, Pop());
                break;
            case "stind" or "stobj" when stack[^2] is Allocation room:
                room.At(k).Store(k, Pop(2)[1]);
                break;
            case "stind" or "stobj" when Pop(2) is [var to, var value]:
                Pointee(to, one).Store(k, value);
                break;
            case "stfld" when Pop(2) is [var owner, var value]:
                FieldOf(owner, (FieldInfo)one.Member).Store(k, value);
                break;
            case "stsfld":
                throw new RefusalException(Refusals.CapturedWrite(Types.NameOf(one.Member)));
            case "stelem" when Pop() is var value:
                PopElement().Store(k, value);
                break;
            case "initobj" when stack[^1] is Allocation:
                _ = Pop();
                break;
            case "initobj":
                Pointee(Pop(), one).Store(k, Rows.Zero((Type)one.Member));
                break;
            case "cpblk" or "initblk" when Pop(3) is [Allocation room, var from, Number { Constant: { } bytes }]:
                room.Fill(k, from, (int)bytes);
                break;
            default:
                throw new RefusalException(
                    $"A kernel cannot use the instruction '{one.Name}'. Write this line more plainly.");
        }
        return null;
    }

    // The span that it will become says what its elements are.
    private Allocation Allocate(Instruction localloc, int bytes)
    {
        var element = graph.Instructions.Where(one => one.Offset > localloc.Offset && one.Name is "newobj" or "call")
            .Select(one => one.Member).OfType<ConstructorInfo>()
            .FirstOrDefault(own => Types.IsSpan(own.DeclaringType) && own.GetParameters()[0].ParameterType.IsPointer)
            ?.DeclaringType!.GenericTypeArguments[0] ?? throw Pointers;
        return new(Rows.New(k, element, Number.Of(bytes / Element.Of(element).Size)));
    }

    private Number Kept(Number truth) => truth.Constant is null ? k.Keep(Kind.Int, truth.Text) : truth;

    // A launch refuses a captured object that is null, so none is here.
    private Number Compare(string name, Value a, Value b)
    {
        if (a is Number x && b is Number or Null)
        {
            return Arithmetic.Compare(name, x, b as Number ?? Number.Of(0));
        }
        if (b is not Null)
        {
            throw new RefusalException(
                "A kernel cannot compare references. Compare numbers, or do so outside the kernel.");
        }
        if (a is Captured own)
        {
            k.NotNull.Add(own.Path);
        }
        return Number.Of(a is Null == (name == "eq") ? 1 : 0);
    }

    private Memory PopElement() => Pop(2) is [Row row, Number index] ? Rows.ElementAt(k, row, index) : throw Pointers;

    // The instruction, and not the array's type, says whether a small integer has a sign.
    private static Place Pointee(Value value, Instruction one) =>
        value is not Reference { Place: var place } ? throw Pointers
        : place is Memory at && one.Name[^2..] is "i1" or "u1" or "i2" or "u2"
        ? at with { Type = Arithmetic.Suffixes[one.Name[^2..]] } : place;

    private Value LoadField(Value owner, FieldInfo field) =>
        owner is Compound own ? own.Parts[Types.IndexOf(Types.PartsOf(own.Type), field)]
            : FieldOf(owner, field).Load(k);

    private Place FieldOf(Value owner, FieldInfo field)
    {
        if (owner is Compound own)
        {
            var copy = Variable.For(k, scope, field.FieldType);
            copy.Store(k, LoadField(own, field));
            return copy;
        }
        return owner is Captured outside ? new OnHost(outside.Path.Then(new(field.DeclaringType!, field)))
            : owner is Reference inside ? inside.Place.Field(k, field) : throw Pointers;
    }

    // Generic code goes from T to float by way of object.
    private Value Cast(Instruction one, Value value)
    {
        var type = (Type)one.Member;
        if (one.Name == "box" && type.IsValueType)
        {
            return graph.Instructions[graph.Instructions.IndexOf(one) + 1] is { Name: "unbox.any" } next &&
                next.Member == type
                ? value : throw new RefusalException(Refusals.Allocation($"a box for {Types.NameOf(type)}"));
        }
        return (type.IsValueType && one.Name != "isinst") || type.IsAssignableFrom(TypeOf(value)) ||
            (value is Row && one.Name != "isinst") ? value
            : value is Compound && one.Name == "isinst" ? new Null()
            : throw new RefusalException(
            $"A kernel cannot test whether an object is a {Types.NameOf(type)}. Do that outside the kernel.");
    }

    private Value? Call(Instruction one)
    {
        var target = (MethodBase)one.Member;
        var given = Pop(target.GetParameters().Length + (target.IsStatic ? 0 : 1));
        (var self, constrained) = (constrained, null);
        if (self is { IsValueType: false } && !target.IsStatic)
        {
            given[0] = Pointee(given[0], one).Load(k);
        }
        if (target is MethodInfo { Name: "InvokeFast" } && IsClosure(target.DeclaringType))
        {
            target = TypeOf(given[0]) is { IsAbstract: false } closure
                ? closure.GetMethods().FirstOrDefault(own =>
                own.Name == "Invoke" && own.GetParameters().Length == given.Length - 1) ?? throw CannotCall(target)
                : throw new RefusalException(Refusals.VirtualCall("Invoke"));
        }
        else if (target is MethodInfo { IsVirtual: true } function && (one.Name == "callvirt" || self is not null))
        {
            target = Resolve(function, self is not null && (self.IsValueType || target.IsStatic) ? self
                : TypeOf(given[0]), given is [Compound, ..]);
        }
        var value = target.IsConstructor &&
            (target.DeclaringType == typeof(object) ||
            (IsClosure(target.DeclaringType) && target.DeclaringType!.IsAbstract))
            ? new Null() : Invoke(target, given);
        return target is MethodInfo { ReturnType: var type } && type != typeof(void) ? value : null;
    }

    private static Type? TypeOf(Value value) =>
        value switch { Compound own => own.Type, Captured own => own.Path.Type, _ => null };

    private Value Invoke(MethodBase target, Value[] given) => target.DeclaringType == typeof(string) ||
        target.DeclaringType == typeof(DefaultInterpolatedStringHandler) ||
            (target as MethodInfo)?.ReturnType == typeof(string)
        ? throw new RefusalException(Refusals.Strings)
        : Intrinsics.Call(k, target, given, method)
        ?? (Types.ElementOf(target.DeclaringType!) is null ? Call(k, target, given, this) : throw CannotCall(target));

    private static MethodInfo Resolve(MethodInfo target, Type? type, bool isExact)
    {
        var refusal = new RefusalException(Refusals.VirtualCall(target.Name));
        if (type is null || type.IsInterface || typeof(Delegate).IsAssignableFrom(type))
        {
            return target.IsFinal && type is null ? target : throw refusal;
        }
        var declared = target.IsGenericMethod ? target.GetGenericMethodDefinition() : target;
        var own = target.DeclaringType!.IsInterface && type.GetInterfaceMap(target.DeclaringType) is var map
            ? map.TargetMethods[Array.IndexOf(map.InterfaceMethods, declared)]
            : Array.Find(type.GetMethods(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic),
                other => other.GetBaseDefinition().HasSameMetadataDefinitionAs(declared.GetBaseDefinition()));
        bool isSettled = own is not null &&
            (isExact || type.IsSealed || own.IsStatic || (own.IsFinal && !target.DeclaringType.IsInterface));
        return !isSettled || (type.IsValueType && !own!.IsStatic && own.DeclaringType != type) ? throw refusal
            : target.IsGenericMethod ? own!.MakeGenericMethod(target.GetGenericArguments()) : own!;
    }

    // F#'s tuples and closures never change, so they can be values.
    private Value Construct(ConstructorInfo constructor)
    {
        var (type, given) = (constructor.DeclaringType!, Pop(constructor.GetParameters().Length));
        if (type.IsArray && given.Length == type.GetArrayRank())
        {
            return Rows.New(k, type.GetElementType()!, [.. given.Cast<Number>()]);
        }
        if (!type.IsValueType && !typeof(ITuple).IsAssignableFrom(type) && !IsClosure(type))
        {
            throw new RefusalException(type == typeof(string) ? Refusals.Strings
                : Refusals.Allocation(type.IsDefined(typeof(CompilerGeneratedAttribute)) ? "a delegate"
                : $"a {Types.NameOf(type)}"));
        }
        var place = type.IsValueType ? Variable.For(k, scope, type) : Variable.Scatter(k, scope, type);
        if (Types.IsStruct(type) && !Layouts.ManagedLayout.HoldsReferences(type))
        {
            place.Store(k, Rows.Zero(type));
        }
        _ = Invoke(constructor, [new Reference(place), .. given]);
        return place.Load(k);
    }
}
