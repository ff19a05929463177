"""Memory for each of many open streams, in one fresh process."""

import asyncio

import aiohttp

from benchmarks.relay.report import spread, table, verdict
from benchmarks.relay.sides import Server, load_client, mock, running, sagewire

STREAMS = 2000
MODEL = "tokens=100,gap_ms=100"
MAX_KIB = 40


def measure(rounds: int) -> str:
    runs = []
    for _ in range(rounds):
        with running(mock) as model, running(sagewire(MODEL, f"{model.origin}/v1")) as server:
            runs.append(asyncio.run(_hold(server, model)))
    sizes = [run["rss_kib_per_stream"] for run in runs]
    at_once, whole = (min(run[key] for run in runs) for key in ("at_once", "whole"))
    met = max(sizes) <= MAX_KIB and at_once == whole == STREAMS
    peak = max(run["rss_peak_mib"] for run in runs)
    return table(
        ("Open at once", "Whole answers", "KiB/stream", "Range", "Target", "Peak MiB"),
        [[f"{at_once:,}", f"{whole:,}", *spread(sizes), verdict(f"{MAX_KIB}", met), f"{peak:.0f}"]],
    )


async def _hold(server: Server, model: Server) -> dict[str, float]:
    async with aiohttp.ClientSession() as session:
        # The port opens before the imports are done, and they are no part of a stream's cost.
        (await session.get(f"{server.origin}/readyz")).close()
        load = load_client().measure(server.chat_url, server.pid, STREAMS, MODEL)
        loading, at_once = asyncio.create_task(load), 0
        while not loading.done():
            async with session.get(f"{model.origin}/stats") as response:
                at_once = max(at_once, (await response.json())["open_streams"])
            await asyncio.wait([loading], timeout=0.5)
    return loading.result() | {"at_once": at_once}
