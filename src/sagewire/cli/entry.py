"""The command group, and how every command ends: one line for a failure, never a traceback."""

import io
import logging
import os
import sys
from typing import NoReturn

import click

from sagewire.cli.asking import ask, search
from sagewire.cli.documents import delete, documents, ingest, parse, purge
from sagewire.cli.output import note
from sagewire.cli.serving import serve
from sagewire.core.errors import SagewireError

_INTERRUPTED = 130


@click.group(
    commands=[serve, ask, search, ingest, parse, documents, delete, purge],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="sagewire")
def sagewire() -> None:
    """Cited answers from your documents, on this machine, with no API key.

    \b
    Try:  sagewire ask "How much leave do I get?" ./docs
    """


def main() -> NoReturn:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sagewire").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = sagewire.main(prog_name="sagewire", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        note(error.format_message())
        status = error.exit_code
    except click.ClickException as error:
        note(f"error: {error.format_message()}")
        status = error.exit_code
    except (SagewireError, OSError) as error:
        note(f"error: {error}")
        _leave(1)
    except click.Abort:
        _leave(_INTERRUPTED)
    sys.exit(status)


def _leave(status: int) -> NoReturn:
    """Exit without waiting for a download's thread. Writes are atomic, so none needs finishing."""
    os._exit(status)
