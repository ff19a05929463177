"""Each relay as a process on a loopback port, and the outside tools that drive them."""

import importlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from benchmarks.relay import environments
from benchmarks.relay.environments import PEERS

TOOLS = Path(__file__).resolve().parents[3] / "shared" / "tools"

_QUIET = {
    "DO_NOT_TRACK": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "NODE_ENV": "production",
    "OPENAI_API_KEY": "unused",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
}
_START_SECONDS = 60

Command = Callable[[int], Sequence[object]]


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def chat_url(self) -> str:
        return f"{self.origin}/api/chat"


@dataclass(frozen=True)
class Peer:
    name: str
    command: Command
    target: float | None = None
    """The least that its CPU per token should be, as a multiple of sagewire's."""


def _uvicorn(module: str) -> Command:
    return lambda port: (
        *(environments.python(), "-m", "uvicorn", f"{module}:app", "--app-dir", PEERS),
        *("--port", port, "--loop", "uvloop", "--http", "httptools", "--backlog", 4096),
        *("--no-access-log", "--no-proxy-headers", "--no-server-header"),
    )


RELAYS = (
    Peer("FastAPI + openai SDK on aiohttp", _uvicorn("openai_sdk"), 2),
    Peer("LangChain", _uvicorn("with_langchain"), 4),
    Peer("pydantic-ai", _uvicorn("with_pydantic_ai"), 4),
    Peer(
        "Vercel AI SDK", lambda port: (environments.node(), environments.vercel_script(), port), 4
    ),
    Peer("FastAPI + aiohttp, no SDK", _uvicorn("no_sdk")),
    Peer("A byte pipe", lambda port: (environments.python(), PEERS / "byte_pipe.py", port)),
)


def sagewire(model: str, upstream: str, *options: str) -> Command:
    return lambda port: (
        *(sys.executable, "-m", "sagewire", "serve", "--no-documents", "--port", port),
        *("--model", f"openai:{model}", "--base-url", upstream, *options),
    )


def mock(port: int) -> Sequence[object]:
    return sys.executable, TOOLS / "mock_llm.py", "--port", port


def load_client() -> ModuleType:
    if not (TOOLS / "load.py").exists():
        raise SystemExit(f"This benchmark needs load.py and mock_llm.py in {TOOLS}.")
    sys.path.append(str(TOOLS))
    sys.dont_write_bytecode = True
    return importlib.import_module("load")


@contextmanager
def running(command: Command, upstream: str = "") -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [str(word) for word in command(port)]
    # The caller's keys, proxies and settings stay out of it.
    variables = {"PATH": os.environ["PATH"], "UPSTREAM": upstream, **_QUIET}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(words, stdout=log, stderr=log, env=variables) as process,
    ):
        try:
            if not _listens(process, port):
                log.seek(0)
                raise SystemExit(f"{log.read()[-3000:]}\nThis did not start: {' '.join(words)}")
            yield Server(process.pid, port)
        finally:
            process.kill()


def _listens(process: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True
        time.sleep(0.05)
    return False
