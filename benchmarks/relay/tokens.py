"""CPU per token, for every relay in turn."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from benchmarks.relay.report import spread, table, verdict
from benchmarks.relay.sides import RELAYS, Peer, load_client, mock, running, sagewire

STREAMS = 200
MODEL = "tokens=100,gap_ms=20"


def measure(rounds: int) -> str:
    load = load_client()
    with ExitStack() as stack:
        upstream = f"{stack.enter_context(running(mock)).origin}/v1"
        sides = [Peer("sagewire", sagewire(MODEL, upstream)), *RELAYS]
        servers = {side: stack.enter_context(running(side.command, upstream)) for side in sides}
        runs: dict[Peer, list[dict[str, float]]] = {side: [] for side in sides}
        for turn in range(rounds + 1):
            first = turn % len(sides)
            for side in sides[first:] + sides[:first]:
                url, pid = servers[side].chat_url, servers[side].pid
                runs[side].append(asyncio.run(load.measure(url, pid, STREAMS, MODEL)))
    columns = ("Relay", "µs/token", "Range", "Ratio", "Target", "Seconds", "Whole answers")
    return table(columns, _rows(runs))


def _rows(runs: dict[Peer, list[dict[str, float]]]) -> Iterator[list[str]]:
    ours = 0.0
    # The first run pays for imports, connections and Node's compiler.
    for side, (_, *warm) in runs.items():
        costs = [run["cpu_us_per_token"] for run in warm]
        ours = ours or median(costs)
        ratio, whole = median(costs) / ours, sum(run["whole"] for run in warm)
        yield [
            side.name,
            *spread(costs),
            f"{ratio:.2f}x",
            verdict(f"{side.target:g}x", ratio >= side.target) if side.target else "",
            f"{median(run['wall_s'] for run in warm):.1f}",
            f"{whole:,} of {STREAMS * len(warm):,}",
        ]
