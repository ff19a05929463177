"""The keyless answer, on the real models."""

import asyncio
import json
import shutil
import unicodedata

import pytest

from sagewire import Outcome, RagSage, RawSource, Scope, Turn
from tests.outside import SHARED, needs_shared
from tests.processes import SAMPLES

SCOPE = Scope("samples")
DOCUMENTS = SHARED / "data" / "documents"


@pytest.fixture(scope="module")
def sage(tmp_path_factory):
    sage = RagSage.open(tmp_path_factory.mktemp("store") / "store.db")
    assert not asyncio.run(sage.sync(SAMPLES, SCOPE)).failed
    yield sage
    asyncio.run(sage.aclose())


async def checked(sage, question, scope=SCOPE, **more):
    """The answer, whose one citation is known to be exactly what the page says."""
    answer = await sage.query(question, scope, **more)
    assert answer.grounded, question
    (citation,) = answer.citations
    page = await sage.page(scope, citation.document_id, citation.page)
    assert citation.quote == page.text[citation.start : citation.end]
    assert citation.supported
    assert f"[{citation.marker}]" in answer.text
    return answer


@pytest.mark.parametrize(
    ("question", "text", "source", "page"),
    [
        (
            "How much leave do employees get?",
            "Employees accrue 20 days of paid leave per year, and may carry over 5 days.",
            "handbook.md",
            1,
        ),
        ("can i expense alcohol", "Alcohol is never reimbursed.", "handbook.md", 1),
        ("hotel limit", "Expense: Hotel; Daily limit: €160; Receipt needed: Yes", "handbook.md", 1),
        ("P101", "Error P-101 means that the paper tray is empty.", "it-help.txt", 1),
        (
            "Hi! When is the fire alarm tested?",
            "The alarm is tested every Tuesday at 11:00.",
            "office-guide.pdf",
            2,
        ),
    ],
)
async def test_the_answer_is_the_supporting_sentence_or_row(sage, question, text, source, page):
    answer = await checked(sage, question)
    (citation,) = answer.citations
    assert answer.text == f"{text} [1]"
    assert (citation.source, citation.page) == (source, page)


async def test_a_how_to_gets_every_step(sage):
    answer = await checked(sage, "How do I reset my password?")
    assert all(f"\n{step}. " in answer.text for step in (1, 2, 3))


@pytest.mark.parametrize(
    "question",
    [
        "Why do volcanoes erupt?",
        "What does error P-305 mean?",
        "Who is the CEO?",
        "???",
        "火山为什么喷发？",
    ],
)
async def test_what_the_documents_lack_is_not_found(sage, question):
    answer = await sage.query(question, SCOPE)
    assert (answer.outcome, answer.citations) == (Outcome.NOT_FOUND, ())


@pytest.mark.parametrize(
    ("earlier", "question", "expected"),
    [
        (["How much leave do employees get?"], "and for contractors?", "8 days"),
        (["How much leave do I get?"], "What about contractors?", "8 days"),
        (["What is the daily limit for meals?", "and hotels?"], "and taxis?", "€60"),
        (["Where do I go when the fire alarm sounds?"], "When is it tested?", "Tuesday"),
        (["How much leave do employees get?"], "When is the office open?", "7:00"),
    ],
)
async def test_a_follow_up_finds_its_passage(sage, earlier, question, expected):
    history = [Turn(asked, "…") for asked in earlier]
    assert expected in (await checked(sage, question, history=history)).text


@pytest.mark.parametrize(
    ("text", "question", "wording"),
    [
        ("The Tay bridge opened in 1887.[2]", "When did the bridge open?", "opened in 1887."),
        ("The range of the opacity is [0, 1].", "What is the opacity's range?", "is ［0, 1］."),
        ("The name is in path.split()[1] here.", "Where is the name?", "`path.split()[1]` here."),
    ],
)
async def test_a_source_s_own_brackets_keep_their_meaning_and_are_no_markers(
    sage, text, question, wording
):
    await sage.ingest(RawSource("note.txt", text.encode()), Scope(text))
    answer = await checked(sage, question, Scope(text))
    assert answer.text.endswith(f"{wording} [1]")
    assert answer.citations[0].quote == text


async def test_an_odd_question_does_not_hold_up_the_others(sage):
    async with asyncio.timeout(60):
        answer = await sage.query(f"What is leave {'a' * 3000}{'1' * 3000}/x", SCOPE)
    assert answer.text


async def test_a_list_too_long_for_a_chunk_is_not_passed_off_as_whole(sage):
    steps = "\n".join(f"{n}. Tighten bolt number {n} by a quarter turn." for n in range(1, 60))
    await sage.ingest(RawSource("a.md", f"# Fitting the wheel\n\n{steps}".encode()), Scope("long"))
    assert "only part" in (await checked(sage, "How do I fit the wheel?", Scope("long"))).text


@needs_shared
async def test_questions_about_real_pdfs_and_markdown_get_the_right_file_and_page(sage, tmp_path):
    labels = [
        label
        for label in map(json.loads, DOCUMENTS.with_suffix(".jsonl").read_text().splitlines())
        if label["file"].endswith((".pdf", ".md")) and not {"needs_ocr", "password"} & set(label)
    ]
    for name in {label["file"] for label in labels}:
        shutil.copyfile(DOCUMENTS / name, tmp_path / name)
    assert not (await sage.sync(tmp_path, Scope("real"))).failed

    missed = []
    for label in labels:
        answer = await sage.query(label["question"], Scope("real"))
        places = [(citation.source, citation.page) for citation in answer.citations]
        if places != [(label["file"], label["page"] or 1)] or not holds(
            answer.text, label["answer"]
        ):
            missed.append((label["question"], answer.text, places))
    assert missed == []


def holds(text, answer):
    def letters(words):
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", words).casefold()))

    return letters(answer) in letters(text)


async def test_several_copies_of_a_passage_are_no_reason_to_decline(sage):
    text = "To erase a wrong note, hold ERASE and press the note."
    for number in range(3):
        await sage.ingest(RawSource("a.txt", f"{text}\n\nCopy {number}.".encode()), Scope("copies"))
    assert text in (await checked(sage, "How do you erase a wrong note?", Scope("copies"))).text


@pytest.mark.parametrize(
    ("table", "question", "cell"),
    [
        ("品名,価格\n緑茶,300\n紅茶,450", "紅茶の価格はいくらですか？", "450"),
        ("Ware,Preis\nTee,3\nKaffee,4", "Wie hoch ist der Preis für Kaffee?", "4"),
    ],
)
async def test_a_question_in_another_language_finds_its_row(sage, table, question, cell):
    await sage.ingest(RawSource("prices.csv", table.encode()), Scope(table))
    assert (await checked(sage, question, Scope(table))).text.endswith(f": {cell} [1]")
