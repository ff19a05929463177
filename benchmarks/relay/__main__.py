"""Prints the relay's figures as Markdown. `docs/performance-chat.md` has the method."""

import click

from benchmarks.relay import long_parts, streams, tokens
from benchmarks.relay.report import conditions
from sagewire.server.listening import allow_many_connections

MEASURES = {
    "tokens": (tokens.measure, 5),
    "streams": (streams.measure, 2),
    "parts": (long_parts.measure, 2),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--rounds", type=click.IntRange(1), help="How often to repeat each measure.")
def main(names: tuple[str, ...], rounds: int | None) -> None:
    """Measure what relaying a model's stream costs. With no names, take every measure."""
    allow_many_connections()
    for name in names or MEASURES:
        measure, usual_rounds = MEASURES[name]
        print(measure(rounds or usual_rounds), end="\n\n", flush=True)
    print(conditions())


main()
