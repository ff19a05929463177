"""The options that commands share, and what is built from them."""

import asyncio
import functools
import sys
from collections.abc import Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import click

from sagewire.core.scope import Scope
from sagewire.sage import DEFAULT_STORE, RagSage
from sagewire.sage.settings import Settings as EngineSettings

Command = Callable[..., Any]


def option(name: str, *aliases: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that can also be set by its SAGEWIRE_* variable."""
    variable = "SAGEWIRE_" + name.removeprefix("--").upper().replace("-", "_")
    return click.option(name, *aliases, envvar=variable, show_default=True, **settings)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda done, add: add(done), decorators[::-1], command)


def _pairs(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Any] | None:
    """KEY=VALUE pairs as a mapping, in which a repeated key has a list."""
    values: dict[str, list[str]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE.")
        values.setdefault(key, []).append(value)
    return {key: own[0] if len(own) == 1 else own for key, own in values.items()} or None


def _pair_option(*names: str, help: str) -> Callable[[Command], Command]:
    return option(*names, multiple=True, metavar="KEY=VALUE", callback=_pairs, help=help)


as_json = option("--json", "as_json", is_flag=True, help="Print JSON.")
password_option = option(
    "--password", "passwords", multiple=True, metavar="TEXT", help="For locked PDFs. Repeatable."
)
store_options = together(
    option("--db", default=str(DEFAULT_STORE), metavar="FILE", help="The store."),
    option("--namespace", default="default", help="The part of the store to use."),
)
model_options = together(
    option(
        "--model",
        default="local",
        help="What answers: local, openai:NAME, anthropic:NAME, gemini:NAME or ollama:NAME.",
    ),
    option("--base-url", metavar="URL", help="Where that model is served, if not at its default."),
    option("--embedder", metavar="NAME", help="A hub name, a folder, or SERVICE:NAME."),
    option("--embedder-url", metavar="URL", help="Where a hosted embedder is served."),
    option("--reranker", metavar="NAME", help="A hub name, a folder, or SERVICE:NAME."),
    option("--reranker-url", metavar="URL", help="Where a hosted reranker is served."),
    option("--reader", metavar="NAME", help="A hub name or a folder."),
    option("--checker", metavar="NAME", help="A hub name or a folder."),
    option(
        "--precision",
        type=click.Choice(["int8", "fp32"]),
        default="int8",
        help="Of the local models.",
    ),
    option("--contextualize", is_flag=True, help="Have the model describe each new chunk."),
    click.option(
        "--ocr/--no-ocr",
        default=True,
        envvar="SAGEWIRE_OCR",
        help="Use the ocr extra if it is there.",
    ),
    option("--vision", is_flag=True, help="Have the model read scans, instead of OCR."),
    password_option,
)
label_options = together(
    _pair_option("--meta", "metadata", help="Give the files this metadata. Repeatable."),
    option(
        "--group",
        "groups",
        multiple=True,
        callback=lambda _, __, groups: groups or None,
        help="Limit the files to this group. Repeatable.",
    ),
)
filter_options = together(
    _pair_option("--filter", "conditions", help="Use only documents with this metadata."),
    option("--document", "document_ids", multiple=True, metavar="ID", help="Use only this one."),
)


@dataclass(frozen=True)
class Settings:
    """The values of the shared options. `engine` has those that go to `RagSage.open`."""

    db: str = str(DEFAULT_STORE)
    namespace: str = "default"
    metadata: dict[str, Any] | None = None
    groups: Sequence[str] | None = None
    conditions: dict[str, Any] | None = None
    document_ids: Sequence[str] = ()
    engine: dict[str, Any] = field(default_factory=dict)

    def open(self) -> RagSage:
        return RagSage.open(self.db, **self.engine)

    def scope(self, roots: Sequence[str] = ()) -> Scope:
        """Given roots, other synced folders are out of sight."""
        filters = {"metadata": self.conditions, "document_ids": self.document_ids}
        given = {kind: value for kind, value in filters.items() if value}
        return Scope(self.namespace, given, paths=roots or None)


def with_settings(command: Callable[..., Coroutine[Any, Any, int | None]]) -> Command:
    """Run an async command, with the shared options gathered into its first argument."""

    @functools.wraps(command)
    def run(**given: Any) -> int | None:
        def take(names: Iterable[str]) -> dict[str, Any]:
            return {name: given.pop(name) for name in names if name in given}

        engine = take(EngineSettings.__optional_keys__)
        settings = Settings(**take(one.name for one in fields(Settings)), engine=engine)
        # Not asyncio.run(), which on Ctrl-C would wait for a download's thread.
        return _new_loop().run_until_complete(command(settings, **given))

    return run


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
