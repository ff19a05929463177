import os
from dataclasses import replace
from pathlib import Path

import pytest

from sagewire import RawSource, Scope, SyncReport
from sagewire.fakes import FakeEmbedder
from tests.wiring import quick_sage

SCOPE = Scope("acme")


class CountingEmbedder(FakeEmbedder):
    texts = 0

    async def embed(self, texts):
        self.texts += len(texts)
        return await super().embed(texts)


@pytest.fixture
async def sage(tmp_path):
    async with quick_sage(tmp_path / "store.db", embedder=CountingEmbedder()) as sage:
        yield sage


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", {"a.txt": "The code is amber.", "sub/b.md": "Doors shut at 6."})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


async def names(sage, scope=SCOPE):
    return [document.source for document in await sage.documents(scope)]


async def test_r8_adds_edits_renames_and_deletes_are_followed(sage, docs):
    assert await sage.sync(docs, SCOPE) == SyncReport(added=["a.txt", "sub/b.md"])

    write(docs, {"a.txt": "It is teal."})
    (docs / "sub/b.md").rename(docs / "c.md")
    embedded = sage.models.embedder.texts
    report = await sage.sync(docs, SCOPE)
    assert report == SyncReport(added=["c.md"], changed=["a.txt"], removed=["sub/b.md"])
    assert sage.models.embedder.texts == embedded + 1
    found = await sage.search("amber", SCOPE)
    assert {(one.chunk.source, one.chunk.text) for one in found} == {
        ("a.txt", "It is teal."),
        ("c.md", "Doors shut at 6."),
    }

    (docs / "a.txt").unlink()
    assert await sage.sync(docs, SCOPE) == SyncReport(removed=["a.txt"], unchanged=["c.md"])
    assert await names(sage) == ["c.md"]


async def test_an_unchanged_file_is_not_opened_but_a_disguised_edit_is_seen(
    sage, docs, monkeypatch
):
    for file in (docs / "a.txt", docs / "sub/b.md"):
        os.utime(file, (1e9, 1e9))
    await sage.sync(docs, SCOPE)
    with monkeypatch.context() as patch:
        patch.delattr(RawSource, "read")
        assert await sage.sync(docs, SCOPE) == SyncReport(unchanged=["a.txt", "sub/b.md"])

    write(docs, {"a.txt": "The code is umber."})
    os.utime(docs / "a.txt", (1e9, 1e9))
    assert (await sage.sync(docs, SCOPE)).changed == ["a.txt"]


async def test_a_document_lives_while_any_reference_does(sage, docs):
    write(docs, {"copy.txt": "The code is amber."})
    await sage.sync(docs, SCOPE)
    await sage.ingest(RawSource("upload.txt", b"The code is amber."), SCOPE)
    assert await names(sage) == ["a.txt", "sub/b.md"]

    for gone, shown in (("a.txt", "copy.txt"), ("copy.txt", "upload.txt")):
        (docs / gone).unlink()
        await sage.sync(docs, SCOPE)
        assert (await sage.search("amber", SCOPE))[0].chunk.source == shown


async def test_a_sync_touches_and_a_scope_sees_only_its_own_paths(sage, docs, tmp_path):
    await sage.sync(write(tmp_path / "docs2", {"other.txt": "Elsewhere."}), SCOPE)
    await sage.ingest(RawSource("upload.txt", b"Uploaded."), SCOPE)
    assert not (await sage.sync(docs, SCOPE)).removed

    assert await names(sage, Scope("acme", paths=[str(docs)])) == [
        "a.txt",
        "sub/b.md",
        "upload.txt",
    ]
    assert len(await names(sage)) == 4


async def test_hidden_ignored_and_escaping_files_are_left_out(sage, tmp_path):
    files = ["kept.txt", ".env.txt", ".git/x.txt", "a.log", "build/x.txt", "sub/b.log", "sub/c.txt"]
    repository = write(tmp_path / "repo", {f"docs/{name}": f"About {name}" for name in files})
    ignores = {".gitignore": "*.log\n/docs/build/\n\\", "docs/sub/.gitignore": "!b.log\r\nc.txt"}
    docs = write(repository, ignores | {".git/HEAD": "", "secret/s.txt": "Secret."}) / "docs"
    (docs / ".git/x.txt").unlink()
    (docs / ".git").rmdir()
    (docs / "out.txt").symlink_to(repository / "secret/s.txt")
    (docs / "hidden.txt").symlink_to(docs / ".env.txt")
    (docs / "folder").symlink_to(repository / "secret")
    (docs / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.txt")

    assert await sage.sync(docs, SCOPE) == SyncReport(added=["kept.txt", "sub/b.log"])
    assert (await sage.sync(docs / "build", SCOPE)).added == ["x.txt"]


async def test_a_missing_or_unreadable_folder_deletes_nothing(sage, docs, monkeypatch):
    await sage.sync(docs, SCOPE)
    docs.rename(away := docs.with_name("away"))
    (problem,) = (await sage.sync(docs, SCOPE)).failed
    assert "No such file" in problem.reason
    away.rename(docs)

    def scandir(path, real=os.scandir):
        if Path(path).name == "sub":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (problem,) = (await sage.sync(docs, SCOPE)).failed
    assert (Path(problem.source).name, "Permission denied" in problem.reason) == ("sub", True)
    assert await names(sage) == ["a.txt", "sub/b.md"]


async def test_bad_files_are_named_and_the_rest_is_stored(sage, docs):
    await sage.sync(docs, SCOPE)
    write(docs, {"broken.pdf": b"%PDF-1.7 no", "movie.mp4": b"\0", "a.txt": "", "new.txt": "New."})
    report = await sage.sync(docs, SCOPE)

    assert [problem.source for problem in report.failed] == ["a.txt", "broken.pdf"]
    assert [problem.source for problem in report.skipped] == ["movie.mp4"]
    assert await names(sage) == ["new.txt", "sub/b.md"]
    assert (await sage.sync(docs / "movie.mp4", SCOPE)).failed


async def test_a_parser_of_your_own_that_crashes_fails_only_its_file_and_only_once(tmp_path, docs):
    class Crashing:
        calls = 0

        def parse(self, source):
            self.calls += 1
            raise IndexError

    os.utime(docs / "sub/b.md", (1e9, 1e9))
    async with quick_sage(tmp_path / "own.db", parsers={".md": (parser := Crashing())}) as sage:
        for calls, retry in ((1, False), (1, False), (2, True)):
            report = await sage.sync(docs, SCOPE, retry_failed=retry)
            assert ([one.source for one in report.failed], parser.calls) == (["sub/b.md"], calls)
        assert await names(sage) == ["a.txt"]


async def test_a_folder_s_labels_outlast_edits_renames_additions_and_bad_saves(sage, docs):
    await sage.sync(docs / "sub", SCOPE, metadata={"team": "hr"}, groups=["hr"])
    for files in ({"sub/b.md": ""}, {"sub/b.md": "Back.", "sub/new.txt": "New."}):
        await sage.sync(write(docs, files), SCOPE)
    (docs / "sub/b.md").rename(docs / "sub/c.md")
    await sage.sync(docs, SCOPE)

    hr = SCOPE.with_filters(metadata={"team": "hr"})
    assert await names(sage, hr) == ["sub/c.md", "sub/new.txt"]
    assert await names(sage, Scope("acme", groups=["sales"])) == ["a.txt"]
    await sage.sync(docs, SCOPE, groups=[])
    assert len(await names(sage, Scope("acme", groups=["sales"]))) == 3
    assert len(await names(sage, hr)) == 2


async def test_only_the_chunks_that_an_edit_changed_are_embedded_again(sage, tmp_path):
    rows = [f"| Part {n} | {n * 7} |" for n in range(2000)]
    for inserted in ([], ["| Spare | 1 |"]):
        table = "\n".join(["| Name | Price |", "|---|---|", *rows[:5], *inserted, *rows[5:]])
        before = sage.models.embedder.texts
        await sage.sync(write(tmp_path / "parts", {"parts.md": table}), SCOPE)

    assert 1 <= sage.models.embedder.texts - before <= 4 < before // 10
    assert "| Part 1999 |" in (await sage.search("Part 1999", SCOPE))[0].chunk.text


async def test_a_file_is_found_by_its_present_name_alone(sage, tmp_path):
    folder = write(tmp_path / "plans", {"zorblat_plan.txt": "We start in May."})
    await sage.sync(folder, SCOPE)
    (folder / "zorblat_plan.txt").rename(folder / "quux.txt")
    await sage.sync(folder, SCOPE)

    hits = [await sage.store.matching(SCOPE, word, 5) for word in ("zorblat", "quux")]
    assert list(map(len, hits)) == [0, 1]


async def test_the_default_store_moves_with_its_project(tmp_path):
    project = write(tmp_path / "before", {"docs/a.txt": "It is amber."})
    async with quick_sage(project / ".sagewire/store.db") as sage:
        await sage.sync(project, SCOPE, groups=["hr"])
    project = write(project.rename(tmp_path / "after"), {"docs/a.txt": "It is teal."})
    async with quick_sage(project / ".sagewire/store.db") as sage:
        assert await sage.sync(project, SCOPE) == SyncReport(changed=["docs/a.txt"])
        assert await names(sage, Scope("acme", groups=[])) == []


async def test_an_allow_list_and_git_s_own_excludes_are_honoured(sage, tmp_path):
    files = {f"docs/{name}": name for name in ("kept.md", "secret.txt", "private.md")}
    rules = {".gitignore": "*\n!*/\n!kept.md\n!link.txt", ".git/info/exclude": "private.md"}
    docs = write(tmp_path / "repo", files | rules) / "docs"
    (docs / "link.txt").symlink_to("secret.txt")
    assert (await sage.sync(docs, SCOPE)).added == ["kept.md"]


async def test_a_slow_sync_goes_by_the_files_as_they_are_when_it_ends(sage, docs):
    await sage.sync(docs, SCOPE)
    (docs / "a.txt").unlink()
    write(docs, {"brief.txt": "Here for a moment."})

    def meddle(done, total):
        if done == total:
            write(docs, {"a.txt": "The code is amber."})
            (docs / "brief.txt").unlink()

    await sage.sync(docs, SCOPE, progress=meddle)
    assert await names(sage) == ["a.txt", "sub/b.md"]


async def test_an_upload_replaces_only_the_labels_that_its_sender_may_see(sage):
    source = RawSource("plan.txt", b"We merge in May.")
    outsider = Scope("acme", groups=["sales"])
    await sage.ingest(source, SCOPE)
    await sage.ingest(replace(source, groups=["legal"]), SCOPE)
    assert await names(sage, outsider) == []

    await sage.ingest(source, outsider)
    assert sorted(one.groups for one in await sage.store.references(SCOPE)) == [(), ("legal",)]


async def test_a_reader_sees_and_deletes_only_the_references_that_they_may(sage):
    public, text = Scope("acme", groups=[]), b"The code is amber."
    first = await sage.ingest(
        RawSource("layoffs.txt", text, metadata={"x": 1}, groups=["hr"]), SCOPE
    )
    assert await sage.page(public, first.document.id, 1) is None
    await sage.ingest(RawSource("note.txt", text), SCOPE)

    assert "layoffs" not in repr(found := await sage.search("amber", public))
    assert not await sage.store.matching(public, "layoffs", 5)
    assert (found[0].chunk.source, found[0].chunk.metadata) == ("note.txt", {})
    assert await sage.delete_document(public, first.document.id)
    assert await names(sage) == ["layoffs.txt"]


async def test_i5_any_encoding_gives_the_same_searchable_text(sage, tmp_path):
    text = "员工每年享有二十天带薪年假，须提前两周向主管申请。"
    files = {f"{name}.txt": text.encode(name) for name in ("gbk", "utf-16", "utf-8-sig")}
    files[os.fsdecode(b"noise\xff.txt")] = bytes(range(256)) * 4
    report = await sage.sync(write(tmp_path / "zh", files), SCOPE)

    assert [one.chunk.text for one in await sage.search("年假", SCOPE)] == [text] * 3
    assert [problem.source for problem in report.failed] == ["noise\ufffd.txt"]
