"""`serve`."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sagewire.cli import options
from sagewire.cli.options import Settings
from sagewire.cli.output import counted, note, show
from sagewire.cli.syncing import existing, sync_and_tell
from sagewire.core.errors import SagewireError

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
@options.label_options
@options.store_options
@options.model_options
@options.with_settings
async def serve(
    settings: Settings, paths: Sequence[str], host: str, port: int, origins: Sequence[str]
) -> None:
    """Answer questions over HTTP, keeping the paths in sync."""
    from sagewire.server import Pacing, Service, create_app
    from sagewire.server.listening import listen, run_beside

    scope, pacing = settings.scope(existing(paths)), Pacing()
    with listen(host, port, pacing) as listener:
        async with settings.open() as sage:
            service = Service(sage, scope, pacing)
            address = f"[{host.strip('[]')}]" if ":" in host else host
            note(f"Store: {sage.store.path.absolute()} (namespace {scope.namespace!r})")
            note("No credential is needed: only this machine can connect.")
            show(f"Listening on http://{address}:{listener.getsockname()[1]}")
            app = create_app(service, allow_origins=origins)
            await run_beside(app, listener, _keep_in_sync(service, settings))


async def _keep_in_sync(service: "Service", settings: Settings) -> None:
    from sagewire.cli.watching import changes

    sage, roots = service.sage, service.scope.paths or ()
    async with changes(roots, ignore=Path(settings.db)) as changed:
        told, _ = await asyncio.gather(sync_and_tell(sage, roots, settings), sage.models.load())
        service.ready.set()
        note(f"Ready, with {counted(len(await sage.documents(service.scope)), 'document')}.")
        while await changed.wait():
            changed.clear()
            try:
                told = await sync_and_tell(sage, roots, settings, told)
            except SagewireError as error:
                note(f"error: {error}")
