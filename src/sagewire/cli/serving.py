"""`serve`."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sagewire.cli import options
from sagewire.cli.options import Settings
from sagewire.cli.output import counted, note, show
from sagewire.cli.syncing import existing, sync, tell
from sagewire.core.errors import SagewireError
from sagewire.sage.settings import LOCAL

if TYPE_CHECKING:
    from sagewire.server import Service


def _origins(_: click.Context, __: click.Parameter, origins: Sequence[str]) -> list[str]:
    for origin in origins:
        if not re.fullmatch(r"[a-z-]+://[^/*\s]+/?", origin):
            raise click.BadParameter(f"{origin!r} is not an origin like http://localhost:3000.")
    return [origin.rstrip("/").lower() for origin in origins]


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options.option("--host", default="127.0.0.1", help="A loopback address.")
@options.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@options.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    callback=_origins,
    help="Let this site's pages call the API. Repeatable.",
)
@options.option("--no-documents", is_flag=True, help="Serve plain chat, with a hosted --model.")
@options.option("--instructions", default="", metavar="TEXT", help="For the chat's model.")
@options.option(
    "--component",
    "components",
    multiple=True,
    type=click.Choice(["table", "chart", "card", "sources"]),
    help="Let the chat show this component. Repeatable.",
)
@options.option(
    "--heartbeat",
    default=15.0,
    type=click.FloatRange(0.01, 3600),
    metavar="SECONDS",
    help="How often a silent stream sends a comment.",
)
@options.label_options
@options.store_options
@options.model_options
@options.with_settings
async def serve(
    settings: Settings,
    paths: Sequence[str],
    host: str,
    port: int,
    origins: Sequence[str],
    no_documents: bool,
    instructions: str,
    components: Sequence[str],
    heartbeat: float,
) -> None:
    """Answer questions and chat over HTTP, keeping the paths in sync."""
    from sagewire.chat import Chat, catalog
    from sagewire.server import Pacing, Service, create_app, create_chat_app
    from sagewire.server.listening import allow_many_connections, listen, run_beside

    if no_documents and paths:
        raise click.UsageError("--no-documents takes no paths. Leave out one or the other.")
    if no_documents and settings.engine["model"] == LOCAL:
        raise click.UsageError("--no-documents needs a hosted model, such as --model openai:NAME.")
    scope, pacing = settings.scope(existing(paths)), Pacing(heartbeat)
    shown = [one for one in catalog.SHIPPED if one.name in components]
    allow_many_connections()
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(listen(host, port, pacing))
        if no_documents:
            from sagewire.providers import provider_for

            provider = provider_for(settings.engine["model"], base_url=settings.engine["base_url"])
            await stack.enter_async_context(provider)
            chat = Chat(provider, instructions=instructions, components=shown)
            app = create_chat_app(chat, scope, pacing=pacing, allow_origins=origins)
            work = asyncio.sleep(0)
            note(f"No store: plain chat with {provider.name}")
        else:
            sage = await stack.enter_async_context(settings.open())
            chat = sage.chat(instructions=instructions, components=shown)
            service = Service(sage, scope, pacing, chat=chat)
            app = create_app(service, allow_origins=origins)
            work = _keep_in_sync(service, settings)
            note(f"Store: {sage.store.path.absolute()} (namespace {scope.namespace!r})")
        address = f"[{host.strip('[]')}]" if ":" in host else host
        note("No credential is needed: only this machine can connect.")
        show(f"Listening on http://{address}:{listener.getsockname()[1]}")
        await run_beside(app, listener, work)


async def _keep_in_sync(service: "Service", settings: Settings) -> None:
    from sagewire.cli.watching import changes

    sage, roots, status = service.sage, service.scope.paths or (), service.sync

    async def sync_once() -> None:
        report = await sync(sage, roots, settings, status.advance)
        tell(report, known=status.report)
        status.finish(report)

    async with changes(roots, ignore=Path(settings.db)) as changed:
        await sage.models.load()
        await sync_once()
        service.ready.set()
        note(f"Ready, with {counted(len(await sage.documents(service.scope)), 'document')}.")
        while await changed.wait():
            changed.clear()
            try:
                await sync_once()
            except SagewireError as error:
                note(f"error: {error}")
                status.fail()
