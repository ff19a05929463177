"""Parsing in worker processes, and users' own parsers."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from sagewire.core.documents import Document, Page, ParsedDocument, RawSource
from sagewire.core.errors import InvalidInput, SagewireError, UnreadableDocument, UnsupportedFormat
from sagewire.core.limits import MIB
from sagewire.parsing import FileParser, ParserPool
from tests.parsing.files import Pdf

# In the workers of these tests, a "PDF" is a line of Python that stands in for a faulty library.
SITECUSTOMIZE = """
import os, re, sys, time, types
print("Noise at start-up", end="", flush=True)

def read(content, options):
    from sagewire.parsing.reading import Reading
    exec(content, {**globals(), "options": options})
    return Reading([str(os.getpid())])

sys.modules["sagewire.parsing.pdf"] = types.SimpleNamespace(read=read)
"""
HOLD_THE_GIL = "re.match('(a+)+$', 'a' * 60 + 'b')"


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def pool_of(workers=1, parser=None, **limits):
    return closing(ParserPool(parser or FileParser(), workers, **limits))


def run(pool, script="pass"):
    """Return the id of the process that ran the script."""
    return int(pool.parse(RawSource("a.pdf", script.encode())).pages[0].text)


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_pool_gives_what_its_parser_gives():
    pdf = Pdf().lines(["Secret"])
    pdf.set_encryption("owner", "user")
    parser = FileParser(passwords=["user"], scans="image")
    source = RawSource("a.pdf", pdf.bytes(), metadata={"team": "sales"})

    with pool_of(parser=parser) as pool:
        assert pool.parse(source) == parser.parse(source)
        assert pool.reads_scans == "image"
        with pytest.raises(UnsupportedFormat):
            pool.parse(RawSource("a.exe", b"MZ"))
        with pytest.raises(UnsupportedFormat):
            pool.check("a.exe")


def test_a_users_parser_wins_and_runs_in_the_calling_process():
    class Own:
        def parse(self, source):
            return ParsedDocument(Document.of("a", source.read()), [Page(1, str(os.getpid()))])

    with pool_of(parser=FileParser(parsers={".XYZ": Own(), ".pdf": Own()})) as pool:
        pool.check("a.xyz")
        assert run(pool) == os.getpid()


@pytest.mark.parametrize(
    "options", [{"parsers": {"xyz": None}}, {"passwords": "1234"}, {"scans": "vision"}]
)
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(InvalidInput):
        FileParser(**options)


def test_workers_are_few_and_reused_and_end_on_closing(scripted):
    with pool_of(2) as pool, ThreadPoolExecutor(6) as threads:
        pids = set(threads.map(lambda _: run(pool, "time.sleep(0.02)"), range(12)))

    assert len(pids) == 2
    assert all(map(ended, pids))


def test_printing_and_ctrl_c_do_not_disturb_a_worker(scripted):
    with pool_of() as pool:
        pid = run(pool, "print('noise', flush=True); os.write(1, b'more')")
        assert run(pool, "os.kill(os.getpid(), 2); time.sleep(0.05)") == pid


def test_an_idle_or_killed_worker_is_replaced(scripted):
    with pool_of(idle=0.3) as pool:
        first = run(pool)
        assert soon(lambda: ended(first))
        second = run(pool)
        os.kill(second, signal.SIGKILL)
        time.sleep(0.1)
        assert run(pool) not in (first, second)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (HOLD_THE_GIL, "hung.* 2 seconds"),
        ("held = b'x' * (150 << 20); time.sleep(9)", "100 MiB of memory"),
        ("raise MemoryError", "memory"),
        ("os.kill(os.getpid(), 9)", r"crashed.*Killed"),
        ("os._exit(3)", "crashed.*exit code 3"),
    ],
)
def test_a_file_that_breaks_its_worker_fails_alone(scripted, script, cause):
    with pool_of(patience=2 if "hung" in cause else 60, memory=100 * MIB) as pool:
        first = run(pool)
        with pytest.raises(UnreadableDocument, match=cause):
            run(pool, script)
        assert ended(first)
        assert run(pool) != first


def test_progress_renews_the_deadline(scripted):
    with pool_of(patience=2) as pool:
        assert run(pool, "for _ in range(25): time.sleep(0.1); options.progress()")


def test_closing_stops_a_file_without_blaming_it(scripted):
    with ThreadPoolExecutor() as threads, pool_of() as pool:
        pid = run(pool)
        parsing = threads.submit(run, pool, HOLD_THE_GIL)
        time.sleep(0.1)

    assert type(parsing.exception()) is SagewireError
    assert ended(pid)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, a worker needs the GIL to notice.")
def test_a_stuck_worker_dies_with_its_parent_whose_script_it_never_runs(scripted, tmp_path):
    busy, starts = tmp_path / "busy", tmp_path / "starts"
    script = f"os.symlink(str(os.getpid()), {str(busy)!r}); {HOLD_THE_GIL}"
    (tmp_path / "main.py").write_text(f"""
from sagewire.core.documents import RawSource
from sagewire.parsing import FileParser, ParserPool
print("once", file=open({str(starts)!r}, "a"), flush=True)
ParserPool(FileParser(), 1).parse(RawSource("a.pdf", {script.encode()!r}))
""")
    with subprocess.Popen([sys.executable, tmp_path / "main.py"]) as parent:
        soon(busy.is_symlink)
        parent.kill()

    assert soon(lambda: ended(int(busy.readlink().name)))
    assert starts.read_text() == "once\n"
