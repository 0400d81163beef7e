"""The code blocks of the README and docs/."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}

FENCED = r"^ *(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<text>(?:.*\n)*?) *(?P=fence)$"
INDENTED = r"(?<=\n\n)(?P<indented>(?: {4}.*\n)+)"


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file_name(self):
        """A block is a whole file if its first line is a comment that names one."""
        named = re.match(r"/\* (\w+\.\w+) \*/\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        """Each command after a `$ `, and what the page shows it to print."""
        return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)


def blocks_of(page):
    text = PAGES[page].read_text()
    blocks = []
    for found in re.finditer(f"{FENCED}|{INDENTED}", text, re.M):
        body = "text" if found["fence"] else "indented"
        line = text.count("\n", 0, found.start(body)) + 1
        blocks.append(Block(page, line, (found["language"] or "").strip(), textwrap.dedent(found[body])))
    return blocks


def block_with(page, words):
    found = [block for block in blocks_of(page) if words in block.text]
    assert len(found) == 1, f"{len(found)} blocks of {page} have '{words}'"
    return found[0]
