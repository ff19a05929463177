"""`sagewire serve --no-documents`, as a process."""

import asyncio
import subprocess
import sys

import aiohttp
import pytest

from tests.chat.live import only, post
from tests.providers.upstream import Upstream, calls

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
