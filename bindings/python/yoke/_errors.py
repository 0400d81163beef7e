"""Failures and warnings."""

from __future__ import annotations

import enum


class Status(enum.IntEnum):
    """The kind of a failure."""

    OK = 0
    ARGUMENT = 1
    NO_DEVICE = 2
    FILE = 3
    COMPILE = 4
    BOUNDS = 5
    MEMORY = 6
    DEVICE = 7
    CANCELLED = 8
    FORKED = 9
    KERNEL = 10
    TIME = 11


class YokeError(Exception):
    """A failure, whose message names the cause and the way out."""

    def __init__(self, message: str, status: Status = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = status


class ArgumentError(YokeError, ValueError):
    """The call is wrong, and no array was touched."""


class CompileError(YokeError):
    """Source that does not compile. The message gives file, line and column."""


class YokeWarning(UserWarning):
    """Something odd that did not stop the work, such as a race or a read past an array's end."""
