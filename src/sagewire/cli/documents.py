"""`ingest`, `parse`, `documents`, `delete` and `purge`."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from sagewire.cli import options
from sagewire.cli.options import Settings
from sagewire.cli.output import counted, note, show, show_json
from sagewire.cli.syncing import problems, summary, sync
from sagewire.core.documents import RawSource
from sagewire.core.errors import InvalidInput, TooLarge, UnreadableDocument
from sagewire.parsing import FileParser, ParserPool
from sagewire.rag.folders import absolute
from sagewire.rag.ingestion import read_once
from sagewire.sage.reports import document_json, page_json


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.as_json
@options.label_options
@options.store_options
@options.model_options
@options.with_settings
async def ingest(settings: Settings, paths: Sequence[str], as_json: bool) -> int:
    """Make the store agree with these files and folders.

    Exits with 1 if a file failed. The others are still stored.
    """
    async with settings.open() as sage:
        report = await sync(sage, absolute(paths), settings, retry_failed=True)
    for line in problems(report):
        note(line)
    if as_json:
        show_json(asdict(report))
    else:
        show(summary(report))
    return int(bool(report.failed))


@click.command()
@click.argument("file")
@options.as_json
@options.password_option
def parse(file: str, as_json: bool, passwords: Sequence[str]) -> None:
    """Show the text that is read from a file."""
    try:
        source, _ = read_once(RawSource(Path(file).name, path=file))
        with closing(ParserPool(FileParser(passwords=passwords), workers=1)) as parser:
            parsed = parser.parse(source)
    except (UnreadableDocument, TooLarge) as error:
        raise type(error)(f"{file}: {error}") from error
    if as_json:
        pages = [page_json(page) for page in parsed.pages]
        show_json({"pages": pages, "warnings": parsed.warnings})
        return
    for page in parsed.pages:
        show(click.style(f"--- {page.location or f'page {page.number}'} ---", dim=True))
        show(page.text)
    for warning in parsed.warnings:
        note(f"warning: {warning}")


@click.command()
@options.as_json
@options.filter_options
@options.store_options
@options.with_settings
async def documents(settings: Settings, as_json: bool) -> None:
    """List the stored documents."""
    async with settings.open() as sage:
        stored = await sage.documents(settings.scope())
    if as_json:
        show_json([document_json(document) for document in stored])
    elif stored:
        show(f"{'ID':16}  {'PAGES':>5}  {'CHUNKS':>6}  SOURCE")
        for one in stored:
            show(f"{one.id:16}  {one.pages:5}  {one.chunks:6}  {one.source}")
    else:
        note(f"No documents were found in the namespace {settings.namespace!r} of {settings.db}.")


@click.command()
@click.argument("document")
@options.store_options
@options.with_settings
async def delete(settings: Settings, document: str) -> None:
    """Delete one document, given its id or its name."""
    scope = settings.scope()
    async with settings.open() as sage:
        found = [
            r for r in await sage.store.references(scope) if document in (r.document_id, r.name)
        ]
        ids = sorted({reference.document_id for reference in found})
        if not ids:
            raise InvalidInput(f"There is no document {document!r}. See `sagewire documents`.")
        if len(ids) > 1:
            raise InvalidInput(f"Several documents have that name. Give an id: {', '.join(ids)}.")
        await sage.store.unlink(scope, [reference.key for reference in found])
    for reference in found:
        show(f"Deleted {reference.name}.")
        if reference.path and os.access(reference.path, os.F_OK):
            note(f"{reference.path} still exists, so the next sync of its folder adds it again.")


@click.command()
@options.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@options.store_options
@options.with_settings
async def purge(settings: Settings, yes: bool) -> None:
    """Delete every document in the namespace."""
    scope = settings.scope()
    what = f"every document in the namespace {scope.namespace!r} of {settings.db}"
    if not yes:
        if not sys.stdin.isatty():
            raise InvalidInput(f"This deletes {what}. Add --yes to go ahead.")
        click.confirm(f"Delete {what}?", abort=True, err=True)
    async with settings.open() as sage:
        show(f"Deleted {counted(await sage.purge(scope), 'document')}.")
