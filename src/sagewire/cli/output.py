"""How things are shown: results on stdout, and progress and problems on stderr."""

import json
import shutil
import textwrap

import click

from sagewire.core.text import clean_text

_QUOTE_CHARS = 400


def show(text: str = "", *, newline: bool = True) -> None:
    click.echo(text, nl=newline)


def show_json(value: object) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))


def note(text: str) -> None:
    click.echo(clean_text(text), err=True)


def show_source(label: str, source: str, location: str, text: str) -> None:
    """A file and the place in it, above some of its words."""
    show(f"{label} {click.style(source, bold=True)}" + (f", {location}" if location else ""))
    words = " ".join(text.split())
    if len(words) > _QUOTE_CHARS:
        words = words[:_QUOTE_CHARS] + "…"
    width = min(shutil.get_terminal_size().columns, 100)
    lines = textwrap.fill(f"“{words}”", width, initial_indent="    ", subsequent_indent="    ")
    show(click.style(lines, dim=True))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
