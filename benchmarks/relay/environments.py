"""The peers' Python and Node environments, built once, outside the project's own."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
WORK = Path(__file__).resolve().parents[1] / ".work" / "relay"

_OLDEST_NODE = 22
_HEADLINE = ("fastapi", "openai", "langchain-openai", "pydantic-ai-slim")


@cache
def python() -> Path:
    home, pins = WORK / "python", PEERS / "requirements.txt"
    if not _is_current(home, pins):
        _run("uv", "venv", "--quiet", "--clear", "--python", sys.executable, home)
        _run("uv", "pip", "install", "--quiet", "--python", home, "-r", pins)
        shutil.copy(pins, home)
    return home / "bin" / "python"


@cache
def node() -> Path:
    """The machine's own Node if it is new enough, and otherwise conda-forge's."""
    own, fetched = shutil.which("node"), WORK / "node" / "bin" / "node"
    if own and int(_node_version(own).split(".")[0]) >= _OLDEST_NODE:
        return Path(own)
    if not fetched.exists():
        if not shutil.which("micromamba"):
            raise SystemExit(f"Install Node {_OLDEST_NODE} or later, or micromamba to fetch it.")
        wanted = f"nodejs>={_OLDEST_NODE}"
        _run("micromamba", "create", "-qy", "-p", WORK / "node", "-c", "conda-forge", wanted)
    return fetched


@cache
def vercel_script() -> Path:
    """A copy of the script, beside the packages that it imports."""
    home, pins = WORK / "vercel", PEERS / "package.json"
    if not (_is_current(home, pins) and (home / "node_modules").exists()):
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(pins, home)
        path = f"{node().parent}{os.pathsep}{os.environ['PATH']}"
        quietly = ("--silent", "--no-audit", "--no-fund", "--no-update-notifier")
        _run("npm", "install", "--ignore-scripts", *quietly, "--prefix", home, PATH=path)
    return Path(shutil.copy(PEERS / "vercel.mjs", home))


def versions() -> list[str]:
    pins = dict(line.split("==") for line in (PEERS / "requirements.txt").read_text().split())
    packages = json.loads((PEERS / "package.json").read_text())["dependencies"]
    return [
        *(f"{name} {pins[name]}" for name in _HEADLINE),
        f"Node {_node_version(node())}",
        *(f"{name} {packages[name]}" for name in ("ai", "@ai-sdk/openai-compatible")),
    ]


def _is_current(home: Path, pins: Path) -> bool:
    return (home / pins.name).exists() and (home / pins.name).read_text() == pins.read_text()


def _node_version(program: str | Path) -> str:
    return subprocess.check_output([program, "--version"], text=True).strip().removeprefix("v")


def _run(*command: object, **variables: str) -> None:
    words = [str(word) for word in command]
    print("$", *words, file=sys.stderr)
    subprocess.run(words, check=True, stdout=sys.stderr, env=os.environ | variables)
