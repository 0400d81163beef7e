"""How a launch went."""

from __future__ import annotations

from dataclasses import dataclass

from ._native import library, text, yoke_device_report


@dataclass(frozen=True)
class DeviceReport:
    """One device's part in a launch. Times are in seconds."""

    id: str
    name: str
    items: int
    chunks: int
    bytes_up: int
    bytes_down: int
    peak_bytes: int
    busy: float
    is_lost: bool
    why_idle: str | None
    why_stand_in: str | None


@dataclass(frozen=True)
class Report:
    """How a launch went. Times are in seconds, and `classes` says how each array parameter was split."""

    elapsed: float
    waited: float
    analysis: float
    why_whole: str | None
    warning: str | None
    chains: str | None
    devices: tuple[DeviceReport, ...]
    classes: dict[str, str]

    @staticmethod
    def last() -> Report | None:
        """Of the launch, algorithm or transfer that this thread waited for last."""
        found = library.yoke_last_report()
        if not found:
            return None
        r = found[0]
        devices = tuple(_device(r.devices[i][0]) for i in range(r.device_count))
        classes = {text(p[0].name): text(p[0].class_name) for p in r.params[: r.param_count]}
        notes = _note(r.why_whole), _note(r.warning), _note(r.chains)
        return Report(r.seconds, r.waited_seconds, r.analysis_seconds, *notes, devices, classes)


def _note(raw: bytes | None) -> str | None:
    return text(raw) if raw else None


def _device(d: yoke_device_report) -> DeviceReport:
    counts = d.items, d.chunks, d.bytes_up, d.bytes_down, d.peak_bytes
    notes = _note(d.why_idle), _note(d.why_stand_in)
    return DeviceReport(text(d.id), text(d.name), *counts, d.busy_seconds, bool(d.lost), *notes)
