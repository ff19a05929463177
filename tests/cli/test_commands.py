import os
import random
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from sagewire import RawSource, Scope
from tests.processes import SAGEWIRE, SAMPLES, eventually, run, run_json
from tests.wiring import quick_sage


@pytest.fixture
def home(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "docs")
    return tmp_path


def names(home, *options):
    return [document["source"] for document in run_json("documents", *options, cwd=home)]


def test_one_command_turns_a_folder_into_a_cited_answer(home):
    environment = os.environ | {"OPENAI_API_KEY": "must-not-switch-a-hosted-model-on"}
    done = run("ask", "Where is the assembly point?", "docs", cwd=home, env=environment)

    assert done.returncode == 0
    assert done.stdout.startswith("The assembly point is the fountain")
    assert "[1] office-guide.pdf, page 2" in done.stdout
    assert "3 added" in done.stderr
    assert (home / ".sagewire/.gitignore").read_text() == "*\n"


def test_a_json_citation_can_be_checked_against_what_parse_shows(home):
    answer = run_json("ask", "Where is the assembly point?", "docs", cwd=home)
    (citation,) = answer["citations"]
    page = run_json("parse", "docs/office-guide.pdf", cwd=home)["pages"][citation["page"] - 1]

    assert (answer["outcome"], answer["grounded"]) == ("answered", True)
    assert page["text"][citation["start"] : citation["end"]] == citation["quote"]


def test_paths_limit_what_is_answered_from(home):
    (home / "other").mkdir()
    (home / "other/safe.txt").write_text("The combination of the safe is 4471.")
    run_json("ingest", "other", cwd=home)
    question = "What is the combination of the safe?"

    assert run_json("ask", question, "docs", cwd=home)["outcome"] == "not_found"
    assert "4471" in run_json("ask", question, cwd=home)["text"]


def test_documents_are_labelled_filtered_deleted_and_purged(home):
    run_json("ingest", "docs/handbook.md", "--meta", "team=hr", cwd=home)
    run_json("ingest", "docs", cwd=home)
    run_json("ingest", "docs/it-help.txt", cwd=home, env=os.environ | {"SAGEWIRE_NAMESPACE": "it"})

    found = run_json("search", "password", "--filter", "team=hr", cwd=home)["results"]
    assert {result["source"] for result in found} == {"handbook.md"}
    assert run("delete", found[0]["document_id"], cwd=home).returncode == 0
    assert names(home) == ["it-help.txt", "office-guide.pdf"]
    assert run("purge", cwd=home).returncode == 1
    assert run("purge", "--yes", cwd=home).stdout == "Deleted 2 documents.\n"
    assert (names(home), names(home, "--namespace", "it")) == ([], ["it-help.txt"])


def test_ingest_names_each_bad_file_and_stores_the_rest(home):
    (home / "docs/broken.pdf").write_bytes(b"%PDF-1.4 and nothing more")
    (home / "docs/empty.txt").touch()
    (home / "docs/song.mp3").write_bytes(b"ID3")
    done = run("ingest", "docs", cwd=home)

    assert (done.returncode, done.stdout) == (1, "Files: 3 added, 1 skipped, 2 failed.\n")
    assert [line.split(": ")[:2] for line in done.stderr.splitlines()] == [
        ["failed", "broken.pdf"],
        ["failed", "empty.txt"],
        ["skipped", "song.mp3"],
    ]
    assert len(names(home)) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " ", "docs"], "empty"),
        (["ask", "Why?", "dcos"], "dcos does not exist"),
        (["ask", "Why?", "--filter", "team"], "KEY=VALUE"),
        (["ask", "Why?", "--model", "gpt"], "openai:"),
        (["ask", "Why?", "--namespace", " "], "blank"),
        (["search", "why", "-k", "0"], "1<=x<=200"),
        (["documents", "--db", "docs/handbook.md"], "not a sagewire store"),
        (["documents", "--db", "docs"], "Could not use the store"),
        (["delete", "nothing"], "no document"),
        (["parse", "missing.pdf"], "missing.pdf: It cannot be opened"),
        (["serve", "--host", "0.0.0.0"], "only on loopback"),
    ],
)
def test_bad_input_gives_one_clear_line(home, arguments, cause):
    done = run(*arguments, cwd=home)
    (line,) = done.stderr.splitlines()
    assert (done.returncode > 0, done.stdout, cause in line) == (True, "", True), line


def test_a_busy_port_gives_one_clear_line(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", taken.getsockname()[1], cwd=home)
    (line,) = done.stderr.splitlines()
    assert "already in use" in line


async def test_a_store_of_another_embedder_gives_one_clear_line(home):
    async with quick_sage(home / "other.db") as sage:
        await sage.ingest(RawSource("a.txt", b"Hello."), Scope("default"))
    for command in (["ask", "Why?"], ["ingest", "docs"], ["serve", "--port", "0"]):
        done = run(*command, "--db", "other.db", cwd=home, timeout=60)
        assert done.returncode == 1
        assert "indexed with FakeEmbedder" in done.stderr.splitlines()[-1]
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("program", [["-m", "sagewire", "--help"], ["-c", "import sagewire"]])
def test_help_and_import_load_no_model_runtime(program):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *program], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "sagewire.sage" in loaded
    assert not loaded & {"numpy", "onnxruntime", "tokenizers", "huggingface_hub", "aiohttp"}


def test_kill_9_leaves_each_document_whole_or_absent_and_the_next_run_finishes(tmp_path):
    chance, store = random.Random(9), tmp_path / ".sagewire/store.db"
    (tmp_path / "docs").mkdir()
    for n in range(60):
        sections = (f"## Part {part}\n\nFile {n} says {chance.random()}." for part in range(12))
        (tmp_path / f"docs/{n}.md").write_text("\n\n".join(sections))
    assert names(tmp_path) == []

    def stored(query):
        with closing(sqlite3.connect(store)) as raw:
            return raw.execute(query).fetchall()

    count = "SELECT count(*) FROM documents"
    for _ in range(4):
        before = stored(count)
        with subprocess.Popen([SAGEWIRE, "ingest", "docs"], cwd=tmp_path) as ingest:
            eventually(lambda before=before: stored(count) > before)
            time.sleep(chance.uniform(0, 0.02))
            ingest.kill()
        parts = ", ".join(f"(SELECT count(*) FROM {t})" for t in ("refs", "entries", "chunks"))
        ((documents,),), ((references, entries, chunks),) = stored(count), stored(f"SELECT {parts}")
        assert (references, entries, chunks) == (documents, documents, 12 * documents)
        if documents > 40:
            break

    report = run_json("ingest", "docs", cwd=tmp_path)
    assert (len(report["unchanged"]), len(report["added"])) == (documents, 60 - documents)
    assert stored("PRAGMA integrity_check") == [("ok",)]
