"""The installed command, run as a user runs it."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

SAGEWIRE = str(Path(sys.executable).with_name("sagewire"))
SAMPLES = Path(__file__).resolve().parents[1] / "samples"


def run(*arguments, cwd, **more):
    command = [SAGEWIRE, *map(str, arguments)]
    more.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, **more)


def run_json(*arguments, cwd, **more):
    done = run(*arguments, "--json", cwd=cwd, **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def serving(*arguments, cwd):
    """A client of `sagewire serve`, as soon as it listens. The server must stop cleanly."""
    command = [SAGEWIRE, "serve", *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=cwd, text=True, **pipes) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()
            _, log = server.communicate(timeout=30)
    assert (server.returncode, "Traceback" in log) == (0, False), log


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def frames_of(body):
    """The name and the data of each SSE frame."""
    blocks = [block for block in body.split("\n\n") if block.startswith("event: ")]
    fields = [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]
    return [(field["event"], json.loads(field["data"])) for field in fields]
