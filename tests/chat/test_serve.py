"""`sagewire serve --no-documents`, as a process."""

import asyncio
import signal
import subprocess
import sys

import aiohttp
import pytest

from tests.chat.live import events_in, joined, only, post, types, user
from tests.providers.upstream import HANG, Upstream, calls, chunk, stream

SERVE = ("-m", "sagewire", "serve", "--no-documents", "--port=0")


async def test_plain_chat_opens_no_store_and_loads_no_local_model(tmp_path):
    card = {"title": "Hi", "content": "There"}
    async with Upstream(calls(("c", "show_card", card))) as upstream:
        options = "--model=openai:test", f"--base-url={upstream.url}", "--component=card"
        with (tmp_path / "log").open("w") as log:
            command = (
                sys.executable,
                "-X",
                "importtime",
                *SERVE,
                *options,
                "--instructions=Be kind.",
            )
            server = await asyncio.create_subprocess_exec(
                *command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=log
            )
        try:
            origin = (await server.stdout.readline()).decode().split()[-1]
            events = await post(f"{origin}/api/chat")
            async with aiohttp.request("GET", f"{origin}/readyz") as ready:
                assert ready.status == 200
        finally:
            server.terminate()
            assert await server.wait() == 0

    assert only(events, "component_done")["props"] == card
    assert upstream.requests[0].json["messages"][0]["content"] == "Be kind."
    imported = {
        line.rpartition("|")[2].strip() for line in (tmp_path / "log").read_text().splitlines()
    }
    assert "aiohttp" in imported
    assert not imported & {"numpy", "onnxruntime", "tokenizers", "sqlite3", "pydantic"}
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT] * 2], ids=["term", "force"])
async def test_a_stream_that_outlasts_the_server_ends_in_an_error(tmp_path, signals):
    async with Upstream(stream(chunk("Half"), chunk(reasoning="Hm"), HANG)) as upstream:
        command = sys.executable, *SERVE, "--model=openai:test", f"--base-url={upstream.url}"
        server = await asyncio.create_subprocess_exec(
            *command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        try:
            url = (await server.stdout.readline()).decode().split()[-1] + "/api/chat"
            async with aiohttp.request("POST", url, json={"messages": [user("Go")]}) as response:
                body = await response.content.readuntil(b"Hm")
                for number in signals:
                    server.send_signal(number)
                    await asyncio.sleep(0.3)
                events = events_in(body + await response.content.read())
        except BaseException:
            server.kill()
            raise
        _, log = await server.communicate()

    assert (joined(events), events[-1]["code"]) == ("Half", "unavailable")
    assert types(events)[-2:] == ["thinking_done", "error"]
    assert server.returncode == 0 and b"Traceback" not in log


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ([], "--model openai:NAME"),
        (["--model=ollama:any", "."], "takes no paths"),
        (["--model=anthropic:any"], "ANTHROPIC_API_KEY"),
    ],
)
def test_what_is_missing_is_said_in_one_line(tmp_path, monkeypatch, options, remedy):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)

    done = subprocess.run(
        [sys.executable, *SERVE, *options], cwd=tmp_path, capture_output=True, text=True, timeout=30
    )

    (line,) = done.stderr.splitlines()
    assert done.returncode and remedy in line


def test_importing_sagewire_does_not_load_the_chat():
    check = (
        "import sys, sagewire.cli; assert not {'sagewire.chat', 'jsonschema'} & set(sys.modules)"
    )

    subprocess.run([sys.executable, "-c", check], check=True)
