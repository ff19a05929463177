"""Measurements as a Markdown table, with the versions and hardware that they came from."""

import os
import platform
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed.peers import Peer

COLUMNS = ("Measure", "Side", "Median", "Quartiles", "Runs", "Ratio", "Target", "Quality")


@dataclass(frozen=True)
class Result:
    side: str
    samples: Sequence[float]
    quality: str
    target: float | None = None
    """The least that this side's median should be, as a multiple of sagewire's."""


@dataclass(frozen=True)
class Comparison:
    """Results of which less is better. The first is sagewire's."""

    measure: str
    unit: str
    results: Sequence[Result]


def table(comparisons: Sequence[Comparison]) -> str:
    rows = [COLUMNS, ["---"] * len(COLUMNS), *(row for one in comparisons for row in _rows(one))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def conditions(*peers: Peer) -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    named = re.search(r"model name\s*: (.*)", cpu)
    model = named[1] if named else platform.machine()
    features = sorted(set(re.findall(r"\b(?:avx2|\w+_vnni|\w*bf16)\b", cpu)))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    ours = [f"{package} {version(package)}" for package in ("sagewire", "onnxruntime")]
    return (
        "A ratio is that side's median divided by sagewire's.\n\n"
        f"Hardware: {len(os.sched_getaffinity(0))} cores of "
        f"{model} ({', '.join(features)}), {memory:.0f} GiB.\n\n"
        f"Versions: Python {platform.python_version()}, "
        f"{', '.join([*ours, *(one for peer in peers for one in peer.versions)])}."
    )


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    ours = comparison.results[0]
    digits = 2 if comparison.unit == "s" else 0
    for result in comparison.results:
        low, middle, high = quantiles(result.samples, method="inclusive")
        ratio = middle / median(ours.samples)
        target = result.target
        yield [
            comparison.measure if result is ours else "",
            result.side,
            f"{middle:,.{digits}f} {comparison.unit}",
            f"{low:,.{digits}f} to {high:,.{digits}f}",
            str(len(result.samples)),
            "" if result is ours else f"{ratio:.2f}x",
            f"{target:g}x, {'met' if ratio >= target else '**missed**'}" if target else "",
            result.quality,
        ]
