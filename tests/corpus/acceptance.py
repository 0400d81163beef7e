"""What clang accepts, the front end must follow and explain, and clang must accept the patched text too."""

from __future__ import annotations

import argparse
import re
import tempfile
from pathlib import Path

from compilers import clang, complaint, front_end
from sources import Source, corpus, own_cases
from tally import Tally


def judge(source: Source, path: Path, tally: Tally, may_be_wrong: bool) -> None:
    """clang sees the original only where that decides something: it takes most of the time."""
    ours = front_end("check", path, source.options)
    patched = None if ours.returncode else clang("-fsyntax-only", "-", text=ours.stdout)
    fault = complaint(ours) if not patched else patched.returncode and f"patched text: {complaint(patched)}"
    if ours.returncode in (0, 1) and (fault or not may_be_wrong):
        original = clang("-fsyntax-only", *source.options, path)
        if original.returncode and may_be_wrong:
            print(f"{source.name} is skipped: {complaint(original).split('error: ')[-1]}")
            tally.skipped["clang rejects it"] += 1
            return
        if original.returncode:
            fault = f"the case is wrong: {complaint(original)}"
    tally.record(source.name, fault or None)


def misplaced_error(source: Source, path: Path) -> str | None:
    """The case marks the token to blame with a comment that holds an @."""
    before = source.text[: source.text.index("/*@*/") + len("/*@*/")].split("\n")
    ours, place = front_end("check", path, source.options), f"{path}:{len(before)}:{len(before[-1]) + 1}: error: "
    if ours.returncode == 1 and ours.stderr.startswith(place):
        return None
    return f"wanted {place}but got {complaint(ours)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", action="store_true", help="real code in place of our own cases")
    parser.add_argument("--match", default="", help="only sources whose name holds this regular expression")
    options, tally = parser.parse_args(), Tally()
    with tempfile.TemporaryDirectory() as scratch:
        for source in corpus() if options.corpus else [*own_cases("accepted.txt"), *own_cases("rejected.txt")]:
            if not re.search(options.match, source.name):
                continue
            path = source.save(Path(scratch))
            if "/*@*/" in source.text:
                tally.record(source.name, misplaced_error(source, path))
            else:
                judge(source, path, tally, may_be_wrong=options.corpus)
    tally.finish()


if __name__ == "__main__":
    main()
