"""Runs the chosen benchmarks and prints their tables."""

import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.parsing import growth, phrases, sides
from benchmarks.speed import interference, report
from benchmarks.speed.report import Comparison, Result
from benchmarks.speed.workload import DOCUMENTS

QUICK_BYTES = 90_000
LEAST_PHRASES = 0.95
MOST_GROWTH = 12


def files(quick: bool) -> list[Path]:
    return sorted(x for x in DOCUMENTS.iterdir() if not quick or x.stat().st_size < QUICK_BYTES)


def pdf(quick: bool) -> str:
    closed = {x["file"] for x in phrases.labels() if "password" in x or "needs_ocr" in x}
    chosen = [x for x in files(quick) if x.suffix == ".pdf" and x.name not in closed]
    ours, theirs = sides.in_turn([("sagewire", chosen), ("pypdf", chosen)], 2 if quick else 7)
    count = sum(map(len, ours.pages.values()))

    def result(side: str, runs: sides.Runs, target: float | None) -> Result:
        rate = f"{count / median(runs.seconds):.0f} pages per CPU second"
        quality = f"{rate}; {phrases.score(runs.pages, on_page=True)}"
        return Result(side, runs.seconds, quality, target)

    results = [result("sagewire", ours, None), result("pypdf", theirs, 2)]
    return report.table([Comparison(f"{len(chosen)} PDFs, {count} pages, CPU", "s", results)])


def folder(quick: bool) -> str:
    chosen = files(quick)
    ours, theirs = sides.in_turn([("sagewire", chosen), ("markitdown", chosen)], 2 if quick else 3)
    results = [
        Result("sagewire", ours.seconds, phrases.score(ours.pages, on_page=True)),
        Result("markitdown", theirs.seconds, phrases.score(theirs.pages, on_page=False), 3),
    ]
    return report.table([Comparison(f"{len(chosen)} files without OCR, CPU", "s", results)])


def ocr(quick: bool) -> str:
    passwords = {label["password"] for label in phrases.labels() if "password" in label}
    with sides.command("sagewire-ocr", *passwords).start() as process:
        answer = process.ask(list(map(str, files(quick))))
        megabytes = process.peak_megabytes()
    asked = [label for label in phrases.labels() if label["file"] in answer["pages"]]
    missed = phrases.missed(asked, answer["pages"], on_page=True)
    verdict = _verdict(1 - len(missed) / len(asked) >= LEAST_PHRASES)
    return (
        f"With OCR and the password: {phrases.score(answer['pages'], on_page=True)}, "
        f"in {answer['seconds']:.0f} CPU seconds and {megabytes:,.0f} MB. "
        f"Target {LEAST_PHRASES:.0%}, {verdict}. "
        f"Missed in: {', '.join(label['file'] for label in missed) or 'none'}."
    )


def scaling(quick: bool) -> str:
    lines = ["| File | CPU | At ten times the size | Ratio | Target |", "|---" * 5 + "|"]
    with tempfile.TemporaryDirectory() as root:
        for name, *pair in growth.pairs(Path(root), 300 if quick else 5_000):
            both = sides.in_turn([("sagewire", [path]) for path in pair], 2 if quick else 5)
            if not all(pages for runs in both for pages in runs.pages.values()):
                raise click.ClickException(f"This file was refused: {name}.")
            small, large = (median(runs.seconds) for runs in both)
            target = f"{MOST_GROWTH}x, {_verdict(large / small <= MOST_GROWTH)}"
            lines.append(
                f"| {name} | {small:.3f} s | {large:.3f} s | {large / small:.1f}x | {target} |"
            )
    return "\n".join(lines)


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


BENCHMARKS = {"pdf": pdf, "folder": folder, "ocr": ocr, "scaling": scaling}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--quick", is_flag=True, help="Only check that everything runs, on small files.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Measure parsing beside its peers, on Linux. With no names, run every benchmark."""
    if not phrases.INDEX.exists():
        raise click.ClickException(f"{phrases.INDEX} is missing: see benchmarks/README.md.")
    shares = {}
    for name in names or BENCHMARKS:
        start = interference.CpuSeconds.now()
        click.echo(BENCHMARKS[name](quick) + "\n")
        shares[name] = interference.CpuSeconds.now().others_share_since(start)
    click.echo(report.conditions(sides.PEERS) + "\n")
    click.echo(interference.note(shares))
    if quick:
        click.echo("\nA quick run is too small for its figures to mean anything.")


if __name__ == "__main__":
    main()
