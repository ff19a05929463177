"""The examples in the README and the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sagewire.cli.entry import sagewire
from tests.processes import SAMPLES, run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        )
    ]


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    return tmp_path


@pytest.mark.parametrize("program", blocks("python"))
def test_a_python_example_runs(program, clone):
    (clone / "example.py").write_text(program)
    done = subprocess.run([sys.executable, "example.py"], cwd=clone, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("session", blocks("console"))
def test_a_console_example_prints_what_is_shown(session, clone):
    for exchange in session.split("$ ")[1:]:
        command, _, shown = exchange.partition("\n")
        done = run(*shlex.split(command.removeprefix("uv run "))[1:], cwd=clone)
        assert done.stdout.split() == shown.split(), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs/command-line.md").read_text()
    commands = sagewire.commands.values()
    options = {p.opts[0] for c in commands for p in c.params if p.param_type_name == "option"}
    assert [name for name in (*sagewire.commands, *options) if f"`{name}" not in manual] == []
