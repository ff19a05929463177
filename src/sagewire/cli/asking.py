"""`ask` and `search`."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import asdict

import click

from sagewire.cli import options
from sagewire.cli.options import Settings
from sagewire.cli.output import note, show, show_json, show_source
from sagewire.cli.syncing import existing, sync, tell
from sagewire.core.answers import (
    AnswerComplete,
    AnswerEvent,
    AnswerToken,
    Outcome,
    checked_question,
)
from sagewire.core.limits import MAX_SEARCH_RESULTS
from sagewire.core.scope import Scope
from sagewire.core.text import clean_text
from sagewire.rag.engine import buffered
from sagewire.sage import RagSage
from sagewire.sage.reports import result_json

_shared = options.together(
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    options.as_json,
    options.filter_options,
    options.label_options,
    options.store_options,
    options.model_options,
)


@click.command()
@click.argument("question")
@_shared
@options.with_settings
async def ask(settings: Settings, question: str, paths: Sequence[str], as_json: bool) -> None:
    """Answer a question, with its sources.

    Syncs the paths and answers from them and from uploads. With no path, uses the whole namespace.
    """
    question, scope = checked_question(question), settings.scope(existing(paths))
    async with settings.open() as sage:
        await sage.models.load()
        await _prepare(sage, scope, settings)
        stream = sage.stream(question, scope)
        if not as_json:
            return await _show_answer(stream)
        answer = await buffered(stream)
    citations = [asdict(citation) for citation in answer.citations]
    verdict = {"outcome": answer.outcome, "grounded": answer.grounded}
    return show_json(
        {"text": answer.text, **verdict, "citations": citations, "unsupported": answer.unsupported}
    )


@click.command()
@click.argument("query")
@click.option(
    "-k",
    type=click.IntRange(1, MAX_SEARCH_RESULTS),
    default=5,
    envvar="SAGEWIRE_K",
    show_default=True,
    help="How many passages.",
)
@_shared
@options.with_settings
async def search(
    settings: Settings, query: str, paths: Sequence[str], k: int, as_json: bool
) -> None:
    """List the passages that best match a query."""
    query, scope = checked_question(query), settings.scope(existing(paths))
    async with settings.open() as sage:
        await _prepare(sage, scope, settings)
        found = await sage.search(query, scope, k=k)
    if as_json:
        show_json({"results": [result_json(one) for one in found]})
        return
    for rank, one in enumerate(found, 1):
        show_source(f"{rank}.", one.chunk.source, one.chunk.location, one.chunk.text)


async def _prepare(sage: RagSage, scope: Scope, settings: Settings) -> None:
    if scope.paths:
        tell(await sync(sage, scope.paths, settings))
    if not await sage.documents(scope):
        remedy = "None passes the filters." if scope.filters else "Give a folder that has some."
        note(f"There are no documents to look in. {remedy}")


async def _show_answer(stream: AsyncGenerator[AnswerEvent, None]) -> None:
    in_line = False
    try:
        async with aclosing(stream) as events:
            async for event in events:
                if isinstance(event, AnswerToken):
                    # A model's text must not be able to drive the terminal.
                    show(clean_text(event.text), newline=False)
                    in_line = True
                elif isinstance(event, AnswerComplete):
                    done = event
    finally:
        if in_line:
            show()
    if done.citations:
        show()
    elif done.outcome is Outcome.ANSWERED:
        note("This answer cites no source.")
    for citation in done.citations:
        show_source(f"[{citation.marker}]", citation.source, citation.location, citation.quote)
    for sentence in done.unsupported:
        show(click.style(f"Not backed by its source: {clean_text(sentence)}", fg="yellow"))
