"""A bar on standard error, for launches that last."""

from __future__ import annotations

import sys
import time

_QUIET_SECONDS, _FRAME_SECONDS, _WIDTH = 0.5, 0.1, 30


class Bar:
    def __init__(self, label: str) -> None:
        self._label, self._due, self._shown = label[:30], time.monotonic() + _QUIET_SECONDS, ""

    def __call__(self, fraction: float) -> None:
        if fraction >= 1:
            self.clear()
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + _FRAME_SECONDS
            self._shown = f"{self._label} [{'#' * int(_WIDTH * fraction):.<{_WIDTH}}] {int(100 * fraction):2}%"
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
        self._shown = ""
