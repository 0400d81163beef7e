"""Kernels whose control diverges. An item writes only its own records, and all of a group meet at each barrier."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

import later
from terms import BYTES, INTEGERS, MOST_IN_GROUP, UINT, Place, Terms, Type, digest

ATOMICS = ["add", "sub", "min", "max", "and", "or", "xor"]
SUMS = 4 * len(ATOMICS) + 3

HEADER = """\
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ALONG(d) (get_global_id(d) - get_global_offset(d))
#define X ((int)ALONG(0))
#define ITEMS ((int)(get_global_size(0) * get_global_size(1) * get_global_size(2)))
#define LID ((uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)))
#define GROUP ((uint)((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0)))
#define GROUP_ITEMS ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define FOLD(x) (uint)((ulong)(x) % 4294967291UL)
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
typedef union { ulong whole; uint words[2]; short halves[4]; uchar bytes[8]; char4 quads[2]; } overlay;
"""


@dataclass(frozen=True)
class Records:
    """An output array, of which each item owns `size` neighbouring elements."""

    name: str
    lane: str
    size: int
    owner: str

    def element(self, field: object) -> str:
        return f"{self.name}[{self.owner} * {self.size} + {field}]"


@dataclass(frozen=True)
class Scope:
    depth: int = 0
    together: bool = False  # the whole group gets here, so there may be a barrier
    exits: tuple[str, ...] = ()  # that any item may take
    shared_exits: tuple[str, ...] = ()  # that only the whole group may take


class Function(Terms):
    def write(self, program: Program, budget: int, together: bool, ending: str) -> str:
        self.program, self.budget, self.ending = program, budget, ending
        self.declared, self.folded, self.names = ["int fuel = 5;"], [], 0
        self.places.append(Place("h", UINT))
        self.readable += program.readable
        self.declare_all()
        self.places += [Place(each.element("{}"), Type(each.lane), (each.size,)) for each in program.records]
        self.labels: list[str] = []
        self.unplaced: list[str] = []
        body = []
        while together and self.budget > budget // 3:
            body += self.statement(Scope(together=True, shared_exits=(ending,)))
        if program.jumps:
            self.labels = [self.name("label") for _ in range(self.pick(1, 2, 3))]
            self.unplaced = self.labels[:]
        while self.budget > 0:
            body += self.statement(Scope(exits=(ending,)))
        body += [f"{label}: h += 5;" for label in self.unplaced]
        return "".join(f"    {line}\n" for line in [*self.declared, *body, *self.folded, ending])

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def declare(self, text: str, places: list[Place]) -> None:
        self.declared.append(text)
        self.places += places
        for place in self.rng.sample(places, min(len(places), 2)):
            self.folded += digest(self.at(place), place.type)

    def declare_all(self) -> None:
        for _ in range(1 + self.budget // 6):
            name, t = self.name("v"), self.type()
            self.declare(f"{t} {name} = {self.first_value(t)};", [Place(name, t)])
        if "arrays" in self.program.features:
            name, t, count = self.name("a"), self.type(), self.pick(2, 3, 5, 9, 70)
            fill = f"for (int i = 0; i < {count}; i++) {name}[i] = i % 3 ? ({t})(i) : {self.first_value(t)};"
            self.declare(f"{t} {name}[{count}]; {fill}", [Place(name + "[{}]", t, (count,))])
        if "unions" in self.program.features:
            members = ("words[{}]", UINT, (2,)), ("halves[{}]", Type("short"), (4,)), ("whole", Type("ulong"), ())
            members += ("bytes[{}]", Type("uchar"), (8,)), ("quads[{}]", Type("char", 4), (2,))
            self.declare(
                f"overlay both = {{{self.first_value(Type('ulong'))}}};",
                [Place(f"both.{text}", t, bounds) for text, t, bounds in members],
            )
        if "structs" in self.program.features:
            members = self.program.members
            self.declare(
                f"outer one = {{{self.first_value(members[0].type)}}}, many[3] = {{0}};",
                [replace(each, text=f"one.{each.text}") for each in members]
                + [Place("many[{}]." + each.text, each.type, (3, *each.bounds)) for each in members],
            )
            self.declared.append("inner loose = {0};")
            self.places.append(Place("loose.first", members[1].type))

    def first_value(self, t: Type) -> str:
        source = t.whole(True)
        return self.converted(self.load(source), source, t) if self.chance(0.8) else self.constant(t)

    def block(self, scope: Scope) -> list[str]:
        inner = replace(scope, depth=scope.depth + 1)
        lines = [line for _ in range(self.pick(1, 2, 2, 3)) for line in self.statement(inner)]
        return [f"    {line}" for line in lines]

    def statement(self, scope: Scope) -> list[str]:
        self.budget -= 1
        features = self.program.features
        kinds = [self.assign] * 3 + [self.note, self.store_record, self.store_alone]
        kinds += [self.leave] * (1 + 2 * bool(scope.depth))
        kinds += [self.branch, self.branch, self.loop, self.loop, self.switch] * (scope.depth < 4 and self.budget > 0)
        kinds += [self.exchange] * (2 + 10 * scope.depth) * scope.together + [self.atomic] * 2 * ("atomics" in features)
        kinds += [self.copy] * ("structs" in features) + [self.call] * 2 * bool(self.program.helpers)
        kinds += [self.jump] * 2 * bool(self.labels)
        kinds += [self.use_later] * 6 * bool(self.program.later)
        label = [f"{self.unplaced.pop()}:;"] if self.unplaced and self.chance(0.2) else []
        if not scope.depth and self.chance(0.3):
            kinds = [self.loop]
        return label + self.rng.choice(kinds)(scope)

    def assign(self, _: Scope) -> list[str]:
        place = self.rng.choice(self.places)
        target, t = self.at(place), place.type
        if t.width > 1 and self.chance(0.4):
            lanes = self.rng.sample(range(t.width), self.pick(1, 2))
            target, t = f"{target}.s{''.join(f'{i:x}' for i in lanes)}", Type(t.lane, len(lanes))
        twins = [each.text for each in self.places if each.type == place.type and each.text.isalnum()]
        if len(twins) > 1 and self.chance(0.3):
            (a, b), t = self.rng.sample(twins, 2), place.type
            swap = f"{{ {t} old = {a}; {a} = {b}; {b} = old; }}"
            return [self.pick(swap, swap, f"*({self.test()} ? &{a} : &{b}) = {self.stored(t)};")]
        return [f"{target} {'=' if t.is_real else self.pick('=', '^=')} {self.stored(t)};"]

    def note(self, _: Scope) -> list[str]:
        t = self.type()
        return [f"{{ {t} seen = {self.of(t)}; {' '.join(digest('seen', t))} }}"]

    def store_record(self, _: Scope) -> list[str]:
        records = self.rng.choice(self.program.records)
        first = self.pick(0, 0, self.rng.randrange(records.size))
        count = self.pick(records.size - first, self.rng.randint(1, records.size - first))
        t = Type(records.lane, count if count in (2, 3, 4) else 1)
        if t.width > 1 and self.chance(0.5):
            return [f"vstore{count}({self.stored(t)}, 0, &{records.element(first)});"]
        values = ", ".join(f"field{i} = {self.stored(Type(t.lane))}" for i in range(count))
        stores = " ".join(f"{records.element(first + i)} = field{i};" for i in range(count))
        return [f"{{ {t.lane} {values}; {stores} }}"]

    def store_alone(self, _: Scope) -> list[str]:
        return [f"if (ME == u % ITEMS) sums[{SUMS - 3}] += h;"]

    def copy(self, _: Scope) -> list[str]:
        some, other = f"many[{self.index(3)}]", f"many[{self.index(3)}]"
        return [
            self.pick(
                f"one = {some};", f"{some} = one;", f"{some} = {other};", f"one.nested = {some}.nested;",
                f"loose = {some}.nested;", f"{some}.nested = loose;", f"one = changed({some}, {self.of(UINT, 1)});",
                f"one = {self.test()} ? {some} : changed(one, h);",
            )
        ]  # fmt: skip

    def apart(self, scope: Scope) -> Scope:
        return replace(scope, together=False, shared_exits=())

    def leave(self, scope: Scope) -> list[str]:
        if scope.shared_exits and self.chance(0.5):
            return [f"if ({self.agreed()} % 5 == 2) {{ {self.rng.choice(scope.shared_exits)} }}"]
        if not scope.exits:
            return self.note(scope)
        way = self.rng.choice(scope.exits)
        rarely = " && h % 4 == 0" if way == self.ending else ""
        return [f"if ({self.test()}{rarely}) {{ {self.pick('', *self.assign(scope))} {way} }}"]

    def jump(self, _: Scope) -> list[str]:
        label = self.rng.choice(self.labels)
        return [f"if ({self.test()}{'' if label in self.unplaced else ' && fuel-- > 0'}) goto {label};"]

    def branch(self, scope: Scope) -> list[str]:
        agrees = scope.together and self.chance(0.5)
        inner = scope if agrees else self.apart(scope)
        lines = [f"if ({self.agreed() + ' % 3' if agrees else self.test()}) {{", *self.block(inner)]
        return [*lines, *(["} else {", *self.block(inner)] if self.chance(0.5) else []), "}"]

    def switch(self, scope: Scope) -> list[str]:
        inner = replace(self.apart(scope), exits=(*scope.exits, "break;"))
        lines = [f"switch ({self.index(5)}) {{"]
        for case in self.rng.sample(["case 0", "case 1", "case 2: case 4", "case 3", "default"], self.pick(2, 3)):
            lines += [f"{case}:;", *self.block(inner), *["    break;"] * self.chance(0.6)]
        return [*lines, "}"]

    def loop(self, scope: Scope) -> list[str]:
        """The counter is declared at the top, for a goto may land in the loop."""
        i, agrees, ways = self.name("i"), scope.together and self.chance(0.75), ("break;", "continue;") * 2
        self.declared.append(f"int {i} = 0;")
        if agrees:
            inner = replace(scope, exits=(), shared_exits=scope.shared_exits + ways)
            bound = self.pick("3", f"(int)({self.agreed()} % 4)")
        else:
            inner = replace(self.apart(scope), exits=scope.exits + ways)
            bound = f"(int)({self.index(6)})"
        self.counters.append(i)
        self.shared_counters += [i] * agrees
        body = self.block(inner)
        self.counters.pop()
        del self.shared_counters[len(self.shared_counters) - agrees :]
        start = "0" if agrees else self.pick("0", "0", "X % 3")
        opening, closing = self.pick(
            (f"for ({i} = {start}; {i} < {bound}; {i}++) {{", "}"),
            (f"for ({i} = {start}; {i} < {bound}; {i}++) {{", "}"),
            (f"{i} = {start}; while ({i}++ < {bound}) {{", "}"),
            (f"{i} = {start}; do {{", f"}} while (++{i} < {bound});"),
        )
        return [opening, *body, closing, *[f"h += {i};"] * self.chance(0.5)]

    def exchange(self, _: Scope) -> list[str]:
        t, own = self.program.tile, self.pick("LID", "GROUP_ITEMS - 1 - LID", "(LID + u % 9) % GROUP_ITEMS")
        if "atomics" in self.program.features and self.chance(0.3):
            update = f"if ({self.test()}) atomic_{self.rng.choice(ATOMICS)}(tally + {self.index(2)}, h);"
            return ["MEET;", update, "MEET;", "h += tally[LID % 2];"]
        fetched = digest(f"tile[{self.pick('h', 'u', '(LID + 1)')} % GROUP_ITEMS]", t)
        return [f"{{ {t} sent = {self.stored(t)}; MEET; tile[{own}] = sent; MEET; }}", *fetched]

    def atomic(self, _: Scope) -> list[str]:
        """No result depends on the order. Nor does the sum of all tickets."""
        which, value = self.rng.randrange(len(ATOMICS)), self.of(UINT, 1)
        return [
            self.pick(
                f"atomic_{ATOMICS[which]}(sums + {4 * which} + {self.index(4)}, {value});",
                f"atomic_add(sums + {SUMS - 1}, atomic_inc(sums + {SUMS - 2}));",
                f"{{ uint old = atomic_{self.pick('xchg', *ATOMICS)}(result + ME, {value}); h += old; }}",
                f"{{ uint old = atomic_cmpxchg(result + ME, h % 2 ? result[ME] : 0, {value}); h += old; }}",
            )
        ]

    def use_later(self, scope: Scope) -> list[str]:
        feature = self.rng.choice(self.program.later)
        if feature == "collectives":
            return [later.collective(self)] if scope.together else self.note(scope)
        if feature == "generic":
            return [later.generic(self, "barriers" in self.program.features)]
        return [{"reals": later.reals, "c11": later.c11, "halves": later.halves}[feature](self)]

    def call(self, scope: Scope) -> list[str]:
        allowed = [name for name, meets in self.program.helpers if scope.together or not meets]
        if not allowed:
            return self.note(scope)
        call = f"{self.rng.choice(allowed)}(ARGS, {self.of(UINT, 1)}, &kept)"
        return [f"{{ uint kept = h, got = {call}; h = kept * 3 + got; }}"]


class Program:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        budget = rng.choice([3, 5, 8, 12, 18])
        self.most_depth = rng.choice([0, 1, 1, 2])  # of expressions; only a short kernel runs two vectors at once
        options = ["arrays", "unions", "structs", "atomics", "helpers", "jumps", "barriers", "barriers", "groups"]
        self.features = set(rng.sample(options, rng.randint(0, 1 + budget // 4)))
        self.later = rng.sample(later.FEATURES, rng.choice([0, 1, 2]))
        self.features |= {"barriers"} if "collectives" in self.later else set()
        self.jumps, meets = "jumps" in self.features, "barriers" in self.features
        self.has_groups, self.contracts = meets or "groups" in self.features, rng.random() < 0.5
        self.dimensions = rng.choice([1, 1, 2, 3])
        widths = [1] * 8 + [2, 2, 3, 4] + [8] * (budget < 8)
        self.palette = [UINT, *(Type(rng.choice(list(BYTES)), rng.choice(widths)) for _ in range(3))]
        self.records = [self.new_records(name) for name in ("first", "second")]
        self.tile = rng.choice(self.palette)
        self.readable = [Place("table[{}]", Type("short"), (5,))]
        self.readable += [Place("tile[({}) % GROUP_ITEMS]", self.tile, (MOST_IN_GROUP,))] * meets
        self.helpers: list[tuple[str, bool]] = []
        self.source = self.header(meets) + self.structs()
        for number in range(rng.choice([1, 2]) if "helpers" in self.features else 0):
            waits = meets and rng.random() < 0.6
            body = self.function(4, waits, "*kept ^= h; return h / 3;")
            self.source += f"uint helper{number}(PARAMS, uint h, uint *kept) {{\n{body}}}\n"
            self.helpers.append((f"helper{number}", waits))
        self.source += "kernel void k(GLOBALS) {\n    uint h = in[ME];\n"
        if meets:
            self.source += f"    local {self.tile} tile[{MOST_IN_GROUP}]; local uint tally[2];\n"
            self.source += f"    local uint shared[{MOST_IN_GROUP}], cells[{MOST_IN_GROUP}]; cells[LID] = u;\n"
            self.source += f"    tile[LID] = ({self.tile})(LID); if (!LID) tally[0] = tally[1] = u; MEET;\n"
        self.source += self.function(budget, meets, "result[ME] ^= h; return;") + "}\n"

    def new_records(self, name: str) -> Records:
        lane = self.rng.choice(["uint", "float", *self.rng.sample(list(BYTES), 2)])
        owner = self.rng.choice(["ME", "ME", "ME", "order[ME]", "(ITEMS - 1 - ME)"])
        return Records(name, lane, self.rng.choice([1, 1, 1, 2, 3, 4, 5]), f"({self.rng.choice(INTEGERS[4:])}){owner}")

    def header(self, meets: bool) -> str:
        linear = "(ALONG(2) * get_global_size(1) + ALONG(1)) * get_global_size(0) + " * (self.dimensions > 1)
        shared = f", local {self.tile} *tile, local uint *tally, local uint *shared, local uint *cells"
        outputs = "".join(f"global {each.lane} *{each.name}, " for each in self.records)
        return (
            f"{HEADER}{'' if self.contracts else '#pragma OPENCL FP_CONTRACT OFF'}\n"
            f"#define ME (({self.rng.choice(INTEGERS[4:])})({linear}ALONG(0)))\n"
            f"#define GLOBALS global uint *result, {outputs}global uint *sums, global float *totals, "
            "global const uint *in, "
            "global const int *order, uint u\n"
            f"#define PARAMS GLOBALS{shared * meets}\n"
            f"#define ARGS result, first, second, sums, totals, in, order, u{', tile, tally, shared, cells' * meets}\n"
            f"#define HAS_GROUPS {int(self.has_groups)}\n{later.HEADER if self.later else ''}"
            "constant short table[] = {3, -7, 300, 0, -32768};\n"
        )

    def structs(self) -> str:
        if "structs" not in self.features:
            return ""
        head, first, row = (
            Type(self.rng.choice(INTEGERS[:5])),
            self.rng.choice(self.palette),
            self.rng.choice(self.palette),
        )
        packed = self.rng.choice(["", "__attribute__((packed))"])
        self.members = [Place("head", head), Place("nested.first", first), Place("nested.row[{}]", row, (2,))]
        self.members.append(Place("tail[{}]", Type("uchar"), (3,)))
        return (
            f"typedef struct {{ {first} first; {row} row[2]; }} inner;\n"
            f"typedef struct {packed} {{ {head} head; inner nested; uchar tail[3]; }} outer;\n"
            "outer changed(outer x, uint by) { x.tail[by % 3] ^= by; if (by & 8) return x; x.head ^= 5; return x; }\n"
        )

    def function(self, budget: int, together: bool, ending: str) -> str:
        function = Function(self.rng, self.has_groups, self.contracts, self.palette, self.most_depth)
        return function.write(self, budget, together, ending)
