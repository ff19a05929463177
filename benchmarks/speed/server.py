"""`sagewire serve` on a free loopback port, and a client for its answer stream."""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from benchmarks.speed.processes import Process, cli

START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    process: Process
    client: httpx.Client

    def ask(self, question: str) -> Any:
        """The data of the stream's `complete` frame."""
        stream = self.client.post("/api/ask", json={"question": question}).raise_for_status().text
        _, completed, rest = stream.rpartition("event: complete\ndata: ")
        if not completed:
            raise self.process.failure()
        return json.loads(rest.partition("\n")[0])

    def peak_megabytes(self) -> float:
        return self.process.peak_megabytes()

    def is_ready(self) -> bool:
        try:
            return self.client.get("/readyz").is_success
        except httpx.ConnectError:
            return False


@contextmanager
def serving(folder: Path, store: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        cli("serve", folder, "--db", store, "--port", port).start() as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        server = Server(process, client)
        deadline = time.monotonic() + START_SECONDS
        while not server.is_ready():
            if process.popen.poll() is not None or time.monotonic() > deadline:
                raise process.failure()
            time.sleep(0.1)
        yield server
