"""The man page and `yoke --help` name the same verbs and options."""

import re
import unittest

from scratch import BUILD, ROOT, InScratch

OPTION = r"(?<![\w-])(?:--[a-z][a-z-]*|-[A-Z]\b)"


class ManPage(InScratch):
    def setUp(self):
        super().setUp()
        self.verbs = set(re.findall(r"^  ([a-z]+)  ", self.call(BUILD / "yoke", "--help"), re.M))
        self.usage = "".join(self.call(BUILD / "yoke", verb, "--help").split("Examples:")[0] for verb in self.verbs)
        self.page = self.call("groff", "-man", "-Tascii", "-P-cbou", "-rLL=300n", ROOT / "docs/yoke.1")

    def entries(self, section):
        """What starts each line at the margin of a section."""
        text = re.search(rf"^{section}\n(.*?)^\S", self.page, re.M | re.S)[1]
        return re.findall(r"^ {4,7}(?:-h, )?([\w-]+)", text, re.M)

    def test_it_has_no_warnings(self):
        self.assertEqual(self.call("groff", "-man", "-Tutf8", "-ww", "-z", ROOT / "docs/yoke.1"), "")

    def test_each_verb_has_an_entry(self):
        self.assertIn("run", self.verbs)
        self.assertEqual(set(self.entries("COMMANDS")), self.verbs)

    def test_each_option_has_an_entry(self):
        options = set(re.findall(OPTION, self.usage)) | {"--help", "--version"}
        self.assertIn("--global", options)
        self.assertEqual({entry for entry in self.entries("OPTIONS") if entry.startswith("-")}, options)

    def test_each_variable_has_an_entry(self):
        sources = "".join(path.read_text() for folder in ("src", "cli") for path in (ROOT / folder).rglob("*.c"))
        variables = set(re.findall(r'(?:os_variable|getenv)\("(YOKE_\w+)"', sources))
        self.assertIn("YOKE_DEVICES", variables)
        self.assertLessEqual(variables, set(self.entries("ENVIRONMENT")))


if __name__ == "__main__":
    unittest.main()
