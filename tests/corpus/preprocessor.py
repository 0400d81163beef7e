"""The preprocessor must give the tokens that `clang -E` gives, and fail where that fails."""

from __future__ import annotations

import argparse
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from compilers import clang, complaint, front_end
from sources import Source, corpus, own_cases
from tally import Tally

TOKEN = re.compile(
    r"""L?"(?:\\.|[^"\\\n])*" | L?'(?:\\.|[^'\\\n])*' | \.?\d(?:[eEpP][-+]|[\w.])* | [\w$]+
    | \.\.\. | <<= | >>= | %:%: | -> | \+\+ | -- | << | >> | && | \|\| | \#\# | [-+*/%&|^<>=!]=
    | <: | :> | <% | %> | %: | \S""",
    re.X,
)
# Drivers get pragmas with their macros expanded, which clang leaves to its parser.
PRAGMA = re.compile(r"^[ \t]*#[ \t]*(pragma|ident).*", re.M)


def as_editors_save(case: Source) -> Iterator[Source]:
    yield case
    yield replace(case, name=f"{case.name} (BOM, CRLF)", text="\ufeff" + case.text.replace("\n", "\r\n").rstrip())


def difference(source: Source, folder: Path) -> str | None:
    path = source.save(folder)
    theirs = clang("-E", "-P", "-cl-no-stdinc", *source.options, path)
    ours = front_end("tokens", path, source.options)
    if theirs.returncode or ours.returncode:
        if theirs.returncode and ours.returncode == 1:
            return None if re.match(r".+:\d+:\d+: error: ", ours.stderr) else f"no place in: {ours.stderr}"
        return complaint(ours) if ours.returncode else f"accepted, but clang says {complaint(theirs)}"
    wanted = TOKEN.findall(PRAGMA.sub("", theirs.stdout))
    got = [line for line in PRAGMA.sub("", ours.stdout).splitlines() if line]
    for at, (left, right) in enumerate(zip_longest(got, wanted)):
        if left != right:
            near = slice(max(at - 4, 0), at + 5)
            return f"`{' '.join(got[near])}`, but clang has `{' '.join(wanted[near])}`"
    return None


def with_language_macros(sources: Iterator[Source], folder: Path) -> Iterator[Source]:
    """Compilers spell INT_MAX and its like differently, so both get clang's text for them."""
    (folder / "language.h").write_text(clang("-E", "-dM", "-").stdout)
    for source in sources:
        yield replace(source, text=f'#include "language.h"\n{source.text}')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", action="store_true", help="real code in place of our own cases")
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        own = (form for case in own_cases("preprocessor.txt") for form in as_editors_save(case))
        for source in with_language_macros(corpus(), Path(scratch)) if parser.parse_args().corpus else own:
            if "-cl-std=x.1" not in source.options:  # only a driver judges its own options
                tally.record(source.name, difference(source, Path(scratch)))
    tally.finish()


if __name__ == "__main__":
    main()
