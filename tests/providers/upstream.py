"""A scripted model service on a loopback socket, and the frames to script it with.

    async with Upstream(stream(chunk("Hi"), finish(), DONE)) as upstream:
        provider = provider_for("openai:test", base_url=upstream.url)

Each request takes the next `Response`, and the last one repeats. In place of a response, a
function can build one from the request.
"""

import asyncio
import json
import time
from dataclasses import dataclass, field
from typing import Any

CUT = "drop the connection"
HANG = "go silent until the client leaves"
DONE = b"data: [DONE]\n\n"


@dataclass
class Request:
    target: str
    headers: dict[str, str]
    json: Any
    at: float = field(default_factory=time.monotonic)


@dataclass
class Response:
    """Each step is bytes to write, seconds to sleep, an `asyncio.Event` to await, CUT or HANG.

    With no `status`, not even the headers are sent.
    """

    steps: tuple = ()
    status: int | None = 200
    headers: dict[str, str] = field(default_factory=dict)


def stream(*steps):
    return Response(steps, headers={"Content-Type": "text/event-stream"})


def reply(payload, status=200, headers=None):
    headers = {"Content-Type": "application/json", **(headers or {})}
    return Response((json.dumps(payload).encode(),), status, headers)


def refuse(status, message="Refused", headers=None, **fields):
    return reply({"error": {"message": message, **fields}}, status, headers)


def silence():
    return Response((HANG,), status=None)


def frame(payload):
    return f"data: {json.dumps(payload, ensure_ascii=False)}\n\n".encode()


def chunk(content=None, *, finish_reason=None, **delta):
    """One chat completions chunk."""
    delta = delta if content is None else {"content": content, **delta}
    return frame({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})


def finish(reason="stop"):
    return chunk(finish_reason=reason)


def usage(prompt_tokens, completion_tokens):
    counts = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return frame({"choices": [], "usage": counts})


def call_chunk(arguments="", *, name=None, id=None, index=0, **extra):
    """One fragment of a tool call. Only the first needs a name and an id."""
    function = {"name": name, "arguments": arguments}
    return chunk(tool_calls=[{"index": index, "id": id, "function": function, **extra}])


def says(*deltas):
    """A whole chat completions reply of text."""
    return stream(*map(chunk, deltas), finish(), DONE)


def calls(*calls):
    """A whole chat completions reply that makes the calls, each `(id, name, arguments)`."""
    fragments = [
        call_chunk(json.dumps(arguments), name=name, id=id, index=index)
        for index, (id, name, arguments) in enumerate(calls)
    ]
    return stream(*fragments, finish("tool_calls"), DONE)


class Upstream:
    """`asked` is set at the first request, and `left` when a client closes during a HANG."""

    def __init__(self, *responses):
        self.responses = list(responses)
        self.requests = []
        self.connections = 0
        self.asked = asyncio.Event()
        self.left = asyncio.Event()
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=1024)
        self.origin = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.url = f"{self.origin}/v1"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    def _accept(self, reader, writer):
        self.connections += 1
        self._tasks.add(asyncio.create_task(self._serve(reader, writer)))

    async def _serve(self, reader, writer):
        try:
            while await self._respond(await self._receive(reader), reader, writer):
                pass
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()

    async def _receive(self, reader):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        request = Request(first.split()[1], headers, json.loads(body or "null"))
        self.requests.append(request)
        self.asked.set()
        response = self.responses.pop(0) if len(self.responses) > 1 else self.responses[0]
        return response(request) if callable(response) else response

    async def _respond(self, response, reader, writer):
        if response.status:
            headers = {"Transfer-Encoding": "chunked", **response.headers}
            lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            writer.write(f"HTTP/1.1 {response.status} Scripted\r\n{lines}\r\n".encode())
        for step in response.steps:
            if step is CUT:
                return False
            if step is HANG:
                try:
                    await reader.read()
                finally:
                    self.left.set()
                return False
            if isinstance(step, asyncio.Event):
                await step.wait()
            elif not isinstance(step, bytes):
                await asyncio.sleep(step)
            elif step:
                writer.write(b"%x\r\n%b\r\n" % (len(step), step))
                await writer.drain()
        writer.write(b"0\r\n\r\n")
        return True
