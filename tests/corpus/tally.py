"""The count that ends every script here."""

from __future__ import annotations

import sys
from collections import Counter


class Tally:
    def __init__(self) -> None:
        self.passed = self.failed = 0
        self.skipped: Counter[str] = Counter()

    def record(self, name: str, fault: str | None) -> None:
        if fault:
            print(f"{name}: {fault}", flush=True)
        self.failed += bool(fault)
        self.passed += not fault

    def finish(self) -> None:
        for reason, count in self.skipped.items():
            print(f"{count} skipped: {reason}")
        print(f"{self.passed} passed, {self.failed} failed")
        sys.exit(1 if self.failed or not self.passed else 0)
