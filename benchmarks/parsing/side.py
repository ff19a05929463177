"""The program that is measured: `python -m benchmarks.parsing.side NAME [PASSWORD...]`.

Given a list of paths, it replies with each file's pages, and the CPU seconds that they all took.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.sides import questions, reply

Reader = Callable[[str], list[str]]


def sagewire(scans: str, passwords: list[str]) -> Reader:
    from sagewire.core.documents import RawSource
    from sagewire.parsing import FileParser
    from sagewire.parsing.worker import collect_less_often

    # As in the worker processes, which do the parsing of every sync.
    collect_less_often()
    parser = FileParser(scans=scans, passwords=passwords)
    return lambda path: [x.text for x in parser.parse(RawSource(Path(path).name, path=path)).pages]


def pypdf() -> Reader:
    from pypdf import PdfReader

    return lambda path: [page.extract_text() for page in PdfReader(path).pages]


def markitdown() -> Reader:
    from markitdown import MarkItDown

    converter = MarkItDown(enable_plugins=False)
    return lambda path: [converter.convert_local(path).markdown]


def main(name: str, *passwords: str) -> None:
    read = {
        "sagewire": lambda: sagewire("none", []),
        "sagewire-ocr": lambda: sagewire("ocr", list(passwords)),
        "pypdf": pypdf,
        "markitdown": markitdown,
    }[name]()

    def pages_of(path: str) -> list[str]:
        try:
            return read(path)
        except Exception:  # A refusal shows in the phrase score.
            return []

    for paths in questions():
        start = time.process_time()
        pages = {Path(path).name: pages_of(path) for path in paths}
        reply({"seconds": time.process_time() - start, "pages": pages})


if __name__ == "__main__":
    main(*sys.argv[1:])
