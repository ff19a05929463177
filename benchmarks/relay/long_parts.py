"""CPU per token for a component and an artifact, and for each ten times as long."""

import asyncio
import json
import time
from dataclasses import dataclass
from statistics import median

from aiohttp import web

from benchmarks.relay.report import spread, table, verdict
from benchmarks.relay.sides import Server, load_client, running, sagewire

STREAMS = 20
SHORT, LONG = 200, 2000
GAP_SECONDS = 0.002
TOKEN_CHARS = 4
MAX_GROWTH = 1.25


@dataclass(frozen=True)
class Part:
    kind: str
    tokens: int

    @property
    def call(self) -> tuple[str, dict[str, object]]:
        lines = range(self.tokens * TOKEN_CHARS // 24)
        if self.kind == "component":
            rows = [[f"item {line:04}", f"{line:05}"] for line in lines]
            return "show_table", {"headers": ["Item", "Count"], "rows": rows}
        content = "".join(f'print("line  {line:05}")\n' for line in lines)
        return "create_artifact", {"title": "Lines", "language": "python", "content": content}

    def frames(self) -> list[bytes]:
        name, arguments = self.call
        text = json.dumps(arguments)
        pieces = [text[at : at + TOKEN_CHARS] for at in range(0, len(text), TOKEN_CHARS)]
        calls = [{"id": "call_1", "function": {"name": name}}]
        calls += [{"function": {"arguments": piece}} for piece in pieces]
        chunks = ({"choices": [{"delta": {"tool_calls": [{"index": 0, **one}]}}]} for one in calls)
        return [f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks]

    def is_whole(self, events: list[dict[str, object]]) -> bool:
        _, arguments = self.call
        if self.kind == "component":
            whole = events[-2].get("props") == arguments
        else:
            whole = "".join(str(event.get("delta", "")) for event in events) == arguments["content"]
        return whole and events[-1]["type"] == "done"


class Model:
    """Streams one tool call, which the outside mock cannot."""

    frames: list[bytes]

    async def reply(self, request: web.Request) -> web.StreamResponse:
        await request.read()
        response, start = web.StreamResponse(), time.monotonic()
        await response.prepare(request)
        for number, frame in enumerate(self.frames):
            await asyncio.sleep(start + number * GAP_SECONDS - time.monotonic())
            await response.write(frame)
        await response.write_eof(b"data: [DONE]\n\n")
        return response


def measure(rounds: int) -> str:
    costs, rows = asyncio.run(_costs(rounds)), []
    for kind in ("component", "artifact"):
        short, long = (costs[Part(kind, tokens)] for tokens in (SHORT, LONG))
        growth = median(long) / median(short)
        flat = verdict("flat", growth <= MAX_GROWTH)
        rows.append([kind.capitalize(), *spread(short), *spread(long), f"{growth:.2f}x", flat])
    lengths = (f"µs/token at {SHORT} tokens", "Range", f"At {LONG:,}", "Range")
    return table(("Part", *lengths, "Growth", "Target"), rows)


async def _costs(rounds: int) -> dict[Part, list[float]]:
    model, app = Model(), web.Application()
    app.router.add_post("/v1/chat/completions", model.reply)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    upstream = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    parts = [Part(kind, tokens) for kind in ("component", "artifact") for tokens in (SHORT, LONG)]
    costs: dict[Part, list[float]] = {part: [] for part in parts}
    with running(sagewire("any", upstream, "--component", "table")) as server:
        await _cost(server, model, parts[0], waves=1)
        for part in parts * rounds:
            costs[part].append(await _cost(server, model, part, waves=LONG // part.tokens))
    await runner.cleanup()
    return costs


async def _cost(server: Server, model: Model, part: Part, waves: int) -> float:
    load, answers, model.frames = load_client(), [], part.frames()
    before = load.cpu_seconds([server.pid])
    for _ in range(waves):
        answers += await asyncio.gather(
            *(load.ask(server.chat_url, "", 60) for _ in range(STREAMS))
        )
    seconds = load.cpu_seconds([server.pid]) - before
    if not all(part.is_whole(answer.events()) for answer in answers):
        raise SystemExit(f"A {part.kind} of {part.tokens} tokens did not arrive whole.")
    return 1e6 * seconds / (len(answers) * len(model.frames))
