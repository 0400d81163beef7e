"""Waiting for the library's events. Waits come in short pieces, between which Python can see Ctrl+C."""

from __future__ import annotations

import atexit
import contextlib
import threading
import time
from collections.abc import Generator
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, sizeof
from typing import Any

from ._native import Handle, failure, library, text, warn, yoke_report
from ._report import Report

_PIECE = 0.05
_done_within, _wait, _release = library.yoke_event_done_within, library.yoke_event_wait, library.yoke_event_release

# For an event that has ended these return at once, and small launches would notice the GIL's release.
_status_of = PYFUNCTYPE(c_int, c_void_p)(("yoke_event_wait", library))
_release_ended = PYFUNCTYPE(None, c_void_p)(("yoke_event_release", library))
_texts_of_report = PYFUNCTYPE(POINTER(c_char_p))(("yoke_last_report", library))
_WARNING = yoke_report.warning.offset // sizeof(c_char_p)


def check(status: int) -> None:
    """After a blocking call that leaves a report."""
    if status:
        raise failure()
    texts = _texts_of_report()
    if texts and texts[_WARNING]:
        warn(text(texts[_WARNING]))


def complete(event: int | None, thrown: list[BaseException] | None = None) -> None:
    """Takes over an event, and waits. A callback's exception cancels it. Its arrays are always free afterwards."""
    if not event:
        raise failure()
    try:
        while not _done_within(event, _PIECE):
            if thrown:
                library.yoke_event_cancel(event)
    except BaseException:
        library.yoke_event_cancel(event)
        _wait(event)
        _release(event)
        raise
    status = _status_of(event)
    _release_ended(event)
    check(status)


class Event:
    """Work that has been started. It goes on, and keeps its arrays alive, even if you drop this."""

    def __init__(self, handle: Handle, thrown: list[BaseException]) -> None:
        self._handle: Handle | None = handle
        self._thrown = thrown
        self._report: Report | None = None

    def done(self) -> bool:
        """Whether waiting would return at once."""
        handle = self._handle
        return not handle or bool(library.yoke_event_done(handle.address))

    def cancel(self) -> None:
        """No further chunk starts. Arrays then hold the results of some work-items only."""
        if handle := self._handle:
            library.yoke_event_cancel(handle.address)

    def wait(self, timeout: float | None = None) -> Report:
        """Gives its report, or raises its failure, or TimeoutError. Ctrl+C cancels it."""
        if handle := self._handle:
            if not self._ends(handle, timeout):
                raise TimeoutError(f"the work has not ended within {timeout} seconds")
            if _wait(handle.address):
                self._thrown.append(failure())
            self._report, self._handle = Report.last(), None
            with _lock:
                _started.pop(self, None)
            if self._report and self._report.warning:
                warn(self._report.warning)
        if self._thrown:
            raise self._thrown[0]
        assert self._report
        return self._report

    def __await__(self) -> Generator[Any, None, Report]:
        return self._awaited().__await__()

    async def _awaited(self) -> Report:
        import asyncio  # which is slow to import

        try:
            return await asyncio.to_thread(self.wait)
        except asyncio.CancelledError:
            self.cancel()
            raise

    def _ends(self, handle: Handle, timeout: float | None = None) -> bool:
        end = float("inf") if timeout is None else time.monotonic() + timeout
        try:
            while not _done_within(handle.address, min(_PIECE, end - time.monotonic())):
                if self._thrown:
                    self.cancel()
                if time.monotonic() >= end:
                    return False
        except BaseException:
            self.cancel()
            _wait(handle.address)
            raise
        return True


# Each with its context, oldest first. A handle goes outside the lock, since releasing adopted memory waits.
_started: dict[Event, Handle] = {}
_lock = threading.RLock()

# Asking a GPU costs it time. No context has more in flight than this, so the oldest of more have ended unasked.
_MOST_UNASKED = 300


def track(address: int | None, context: Handle, held: list[Any], thrown: list[BaseException]) -> Event:
    """Takes over an event, and keeps `held` alive until it has ended."""
    event = Event(Handle(address, _release, context, held), thrown)
    with _lock:
        _started[event] = context
    forget_ended(_MOST_UNASKED if all(type(one) is Handle for one in held) else 0)
    return event


def forget_ended(least: int = 0) -> None:
    while len(_started) > least:
        with _lock:
            event = next(iter(_started), None)
        if not event or not event.done():
            return
        with _lock:
            _started.pop(event, None)
        _tell(event)


def _tell(event: Event) -> None:
    """A failure is left for `finish` to raise, so only a callback's is passed on here."""
    if event._handle and event._thrown:
        warn(f"a callback of a started launch has raised {event._thrown[0]!r}")


def await_started(context: Handle | None = None) -> None:
    """Until all of a context's, or of every context's, have ended. Ctrl+C cancels them."""
    with _lock:
        events = [event for event, own in _started.items() if context in (None, own)]
    try:
        for event in events:
            if handle := event._handle:
                event._ends(handle)
    except BaseException:
        for event in reversed(events):
            event.cancel()
        raise
    with _lock:
        for event in events:
            _started.pop(event, None)


@atexit.register
def _stop() -> None:
    """Before the interpreter frees arrays, and while callbacks can still run."""
    for event in reversed(list(_started)):
        event.cancel()
    with contextlib.suppress(KeyboardInterrupt):
        await_started()
