from hypothesis import given
from hypothesis import strategies as st

from sagewire import Document, Page
from sagewire.rag.chunking import OutlineChunker
from tests.core.test_segments import pages


def count(text):
    return len(text.split())


def chunks_of(*texts, size=60, overlap=10, name="staff_guide.md"):
    numbered = [Page(number, text) for number, text in enumerate(texts, 1)]
    return OutlineChunker(count).chunk(
        Document("d", name, "h"), numbered, size=size, overlap=overlap
    )


@given(st.lists(pages.map("".join), max_size=3), st.integers(12, 60))
def test_chunks_fit_and_lose_nothing(texts, size):
    chunks = chunks_of(*texts, size=size, overlap=4)
    for number, text in enumerate(texts, 1):
        left = list(text)
        for chunk in (chunk for chunk in chunks if chunk.page == number):
            assert chunk.text == text[chunk.start : chunk.end]
            assert count(chunk.embed_text) <= size
            left[chunk.start : chunk.end] = " " * len(chunk.text)
        # A long table's header and headings travel beside its rows instead.
        assert not "".join(left).strip() or any(chunk.cut and "|" in chunk.text for chunk in chunks)


def test_a_chunk_knows_its_title_and_headings_across_pages():
    chunks = chunks_of(
        "# Guide\n\nHello.\n\n## Leave\n\n### Sick\n\nCall us.", "More.\n\n## Pay\n\nMonthly."
    )
    assert [(chunk.page, chunk.place) for chunk in chunks] == [
        (1, "Guide"),
        (1, "Guide > Leave > Sick"),
        (2, "Guide > Leave > Sick"),
        (2, "Guide > Pay"),
    ]


def test_the_file_name_stands_in_for_a_title():
    assert chunks_of("Hello.")[0].embed_text == "staff guide\nHello."


def test_long_paragraphs_are_cut_between_sentences_and_overlap():
    sentences = [f"Sentence number {n} is right here." for n in range(30)]
    first, second, *_ = chunks = chunks_of(" ".join(sentences))
    assert all(c.text.startswith("Sentence") and c.text.endswith("here.") for c in chunks)
    assert first.text.endswith(second.text[: len(sentences[0])])


def test_a_list_stays_with_its_lead_in():
    steps = "Do this:\n\n" + "\n".join(f"{n}. Press button {n}." for n in range(1, 9))
    assert steps in [chunk.text for chunk in chunks_of(f"{'Filler word. ' * 12}\n\n{steps}")]


def test_every_part_of_a_long_table_has_its_column_names():
    table = "| Part | Price |\n|---|---|\n" + "\n".join(f"| P{n} | {n} |" for n in range(60))
    chunks = chunks_of(f"Prices in May\n\n{table}")
    assert len(chunks) > 3
    assert "\n".join(chunk.text for chunk in chunks) == table.partition("|---|---|\n")[2]
    assert all("Prices in May\n| Part | Price |\n" in chunk.embed_text for chunk in chunks)
