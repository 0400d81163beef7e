"""Holds the libraries to the ABI in record/. scripts/abi builds them and runs this.

abidiff is the judge. Its own rule for fields at the end would also hide other changes to the same struct, so the
fields that the promise allows are cut from the new description before it sees them.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LIBRARIES = ("libyoke", "libyoke_mpi")
CONSTANTS = "constants.txt"

# Only Yoke allocates these, and callers reach each through a pointer of its own.
HANDED_OUT = {
    "yoke_device_info",
    "yoke_device_report",
    "yoke_item",
    "yoke_kernel_info",
    "yoke_param_info",
    "yoke_param_report",
    "yoke_report",
}
ABIDW = [
    "abidw",
    "--drop-private-types",
    "--exported-interfaces-only",
    "--drop-undefined-syms",
    "--no-corpus-path",
    "--no-comp-dir-path",
    "--no-show-locs",
    "--short-locs",
    "--no-elf-needed",
    "--no-architecture",
    "--no-parameter-names",
    "--type-id-style",
    "hash",
]


def output_of(*command, given=None):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def describe_library(library, headers):
    text = output_of(*ABIDW, "--suppressions", HERE / "private.abignore", "--headers-dir", headers, library)
    corpus = ElementTree.fromstring(text)
    typed = {function.get("elf-symbol-id") for function in corpus.iter("function-decl")}
    # abidiff would pass any change to these.
    if untyped := [symbol.get("name") for symbol in corpus.iter("elf-symbol") if symbol.get("name") not in typed]:
        sys.exit(f"{library} has no debug information for {untyped[0]}. Build it as RelWithDebInfo or Debug.")
    return text


def describe_constants(headers, scratch):
    """Most enums travel as uint32_t, so no function's type leads abidw to them."""
    includes = "#include <yoke_embedded.h>\n"
    text = output_of("cc", "-E", "-P", "-dD", "-I", headers, "-xc", "-", given=includes)
    enums = " ".join(re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.S))
    names = re.findall(r"\bYOKE_\w+", enums) + re.findall(r"^#define (YOKE_\w+) \(?(?:-?\d|U?INT)", text, re.M)
    lines = "".join(f'printf("{name} %lld\\n", (long long){name});' for name in dict.fromkeys(names))
    program = f"{includes}#include <stdio.h>\nint main(void) {{ {lines} }}"
    output_of("cc", "-I", headers, "-xc", "-", "-o", scratch / "constants", given=program)
    return output_of(scratch / "constants")


def offset_of(field):
    return int(field.get("layout-offset-in-bits"))


def structs_of(corpus):
    return [struct for struct in corpus.iter("class-decl") if len(struct)]


def start_of_growth(struct):
    """The first bit at which a new field may lie, or None."""
    if struct.get("name") in HANDED_OUT:
        return offset_of(struct[-1]) + 1
    # An older caller's size covers its padding, which may hold anything.
    return int(struct.get("size-in-bits")) if struct[0][0].get("name") == "size" else None


def cut_growth(new, old):
    recorded = {struct.get("name"): struct for struct in structs_of(old)}
    for struct in structs_of(new):
        before = recorded.get(struct.get("name"))
        start = None if before is None else start_of_growth(before)
        if start and (added := [field for field in struct[len(before) :] if offset_of(field) >= start]):
            struct[:] = [field for field in struct if field not in added]
            struct.set("size-in-bits", before.get("size-in-bits"))


def library_breaks(old, new, scratch):
    corpus = ElementTree.parse(new)
    cut_growth(corpus, ElementTree.parse(old))
    corpus.write(scratch / "cut.xml")
    command = ["abidiff", "--no-default-suppression", "--no-added-syms", old, scratch / "cut.xml"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return [f"{old.stem}:\n{done.stdout}"] if done.returncode else []


def constant_breaks(old, new):
    before, now = (dict(line.split() for line in path.read_text().splitlines()) for path in (old, new))
    return [
        f"{name} was {value}, and is {now.get(name, 'gone')}."
        for name, value in before.items()
        if now.get(name) != value
    ]


def describe(build, headers, into):
    (into / CONSTANTS).write_text(describe_constants(headers, into))
    for name in LIBRARIES:
        (into / f"{name}.xml").write_text(describe_library(build / f"{name}.so", headers))


def breaks(record, now):
    found = constant_breaks(record / CONSTANTS, now / CONSTANTS)
    for name in LIBRARIES:
        found += library_breaks(record / f"{name}.xml", now / f"{name}.xml", now)
    return found


def main():
    parser = argparse.ArgumentParser(prog="scripts/abi", description=__doc__.splitlines()[0])
    parser.add_argument("--record", action="store_true", help="if nothing broke, record the ABI as it is now")
    parser.add_argument("--force", action="store_true", help="record it even so, as for a new major version")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR")
    parser.add_argument("--headers", type=Path, default=ROOT / "include", metavar="DIR")
    parser.add_argument("--against", type=Path, default=HERE / "record", metavar="DIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        now = Path(scratch)
        describe(args.build, args.headers, now)
        if not args.force and (found := breaks(args.against, now)):
            sys.exit("\n".join([*found, "This breaks the ABI. docs/install.md says what may change."]))
        if not (args.record or args.force):
            return print("The ABI holds.")
        args.against.mkdir(exist_ok=True)
        for path in [now / CONSTANTS, *(now / f"{name}.xml" for name in LIBRARIES)]:
            shutil.copy(path, args.against)
        print("The ABI is recorded.")


if __name__ == "__main__":
    main()
