"""Runs the chosen benchmarks and prints their table."""

import tempfile
from pathlib import Path

import click

from benchmarks import squad
from benchmarks.speed import answering, ingestion, interference, report
from benchmarks.speed.peers import LLAMAINDEX, PIPELINE
from benchmarks.speed.workload import FULL, QUICK, WORK, Workload

BENCHMARKS = {
    "ingest": ingestion.ingest,
    "answer": answering.answer,
    "ask": answering.ask,
    "memory": answering.memory,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--quick", is_flag=True, help="Only check that everything runs, on a small sample.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Measure sagewire beside its peers, on Linux. With no names, run every benchmark."""
    if not squad.SQUAD.exists():
        raise click.ClickException(f"{squad.SQUAD} is missing: see benchmarks/README.md.")
    WORK.mkdir(exist_ok=True)
    comparisons, shares = [], {}
    with tempfile.TemporaryDirectory(dir=WORK) as root:
        work = Workload(Path(root), QUICK if quick else FULL)
        for name in names or BENCHMARKS:
            click.echo(f"Measuring {name}", err=True)
            start = interference.CpuSeconds.now()
            comparisons += BENCHMARKS[name](work)
            shares[name] = interference.CpuSeconds.now().others_share_since(start)
    click.echo(
        "\n\n".join(
            [
                report.table(comparisons),
                report.conditions(LLAMAINDEX, PIPELINE),
                interference.note(shares),
            ]
        )
    )
    if quick:
        click.echo("\nA quick run is too small for its figures to mean anything.")


if __name__ == "__main__":
    main()
