"""How much of the CPU went to other programs, which slows torch far more than it slows sagewire."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

TOLERATED_SHARE = 0.05


@dataclass(frozen=True)
class CpuSeconds:
    total: float
    others: float

    @classmethod
    def now(cls) -> Self:
        """Seconds so far, summed over the cores. A side counts as ours once it has ended."""
        ticks = Path("/proc/stat").read_text().split()[1:9]
        seconds = [int(count) / os.sysconf("SC_CLK_TCK") for count in ticks]
        idle, ours = seconds[3] + seconds[4], sum(os.times()[:4])
        return cls(sum(seconds), sum(seconds) - idle - ours)

    def others_share_since(self, start: Self) -> float:
        return max(0.0, (self.others - start.others) / (self.total - start.total))


def note(shares: dict[str, float]) -> str:
    listed = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    disturbed = max(shares.values()) > TOLERATED_SHARE
    warning = " **That distorts the times: run again on an idle machine.**" if disturbed else ""
    return f"CPU taken by other programs: {listed}.{warning}"
