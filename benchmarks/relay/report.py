"""Measurements as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.relay import environments


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


def spread(samples: Sequence[float]) -> tuple[str, str]:
    """The median, and the range."""
    return f"{median(samples):.1f}", f"{min(samples):.1f} to {max(samples):.1f}"


def verdict(target: str, met: bool) -> str:
    return f"{target}, {'met' if met else '**missed**'}"


def conditions() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    ours = [f"{name} {version(name)}" for name in ("sagewire", "aiohttp", "uvicorn", "uvloop")]
    return (
        f"Hardware: {len(os.sched_getaffinity(0))} cores of {named[1] if named else 'unknown'}.\n\n"
        f"Versions: Python {platform.python_version()}, "
        f"{', '.join([*ours, *environments.versions()])}."
    )
