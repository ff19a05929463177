"""`sagewire serve` as a process, on the real models."""

import shutil

from tests.processes import SAMPLES, eventually, frames_of, run_json, serving


def answer(client, question):
    name, done = frames_of(client.post("/api/ask", json={"question": question}).text)[-1]
    assert name == "complete"
    return done["text"]


def test_a_question_asked_during_the_first_sync_waits_for_it(tmp_path):
    docs = shutil.copytree(SAMPLES, tmp_path / "docs")
    for n in range(30):
        (docs / f"a{n}.txt").write_text(f"Shelf {n} holds boxes of screws. " * 200)
    with serving(docs, cwd=tmp_path) as client:
        assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert "fountain" in answer(client, "Where is the assembly point?")
        assert client.get("/readyz").status_code == 200


def test_edits_to_a_served_folder_are_picked_up(tmp_path):
    (note := tmp_path / "note.txt").write_text("The door code is amber.")
    with serving(tmp_path, cwd=tmp_path) as client:
        assert "amber" in answer(client, "What is the door code?")
        note.write_text("The door code is teal.")
        eventually(lambda: "teal" in answer(client, "What is the door code?"), seconds=15)
        assert client.get("/api/sync").json()["failed"] == []
        (tmp_path / "broken.pdf").write_bytes(b"junk")
        (problem,) = eventually(lambda: client.get("/api/sync").json()["failed"], seconds=15)
        assert problem["source"] == "broken.pdf"


def test_a_server_sees_what_another_process_ingests(tmp_path):
    with serving(cwd=tmp_path) as client:
        assert "fountain" not in answer(client, "Where is the assembly point?")
        run_json("ingest", SAMPLES, cwd=tmp_path)
        assert "fountain" in answer(client, "Where is the assembly point?")
