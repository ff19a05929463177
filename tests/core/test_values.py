import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire import (
    Answer,
    Chunk,
    Citation,
    IngestionConfig,
    Outcome,
    Page,
    QueryOptions,
    RawSource,
    Scope,
)
from sagewire.core.language import is_english
from sagewire.core.text import clean_text


@pytest.mark.parametrize(
    "make",
    [
        lambda: Scope(" "),
        lambda: Scope("a\0b"),
        lambda: Scope("a", {"team": "sales"}),
        lambda: Scope("a", {"document_ids": "abc"}),
        lambda: Scope("a", {"document_ids": None}),
        lambda: Scope("a", {"document_ids": [1]}),
        lambda: Scope("a", {"metadata": ["team"]}),
        lambda: Scope("a", {"metadata": {"year": {"gte": 2025}}}),
        lambda: Scope("a", groups="hr"),
        lambda: Scope("a", paths=["./docs"]),
        lambda: RawSource("a.txt"),
        lambda: RawSource("a.txt", "text"),
        lambda: Page(0),
        lambda: QueryOptions(context_k=0),
        lambda: IngestionConfig(64, 64),
    ],
)
def test_a_bad_value_is_a_value_error(make):
    with pytest.raises(ValueError):
        make()


def test_mappings_are_copied_and_read_only():
    metadata = {"team": "sales"}
    chunk = Chunk("c", "d", "text", 1, 0, metadata=metadata)
    metadata["team"] = "legal"

    assert (chunk.metadata, chunk.embed_text) == ({"team": "sales"}, "text")
    assert chunk in {chunk}
    with pytest.raises(TypeError):
        chunk.metadata["team"] = "legal"


def test_grounded_needs_a_citation_that_did_not_fail():
    def cited(supported):
        return [Citation(1, "c", "d", 1, "quote", supported=supported)]

    assert Answer("x", cited(True)).grounded
    assert Answer("x", cited(None)).grounded
    assert not Answer("x", cited(False)).grounded
    assert not Answer("x").grounded
    assert not Answer("x", cited(True), Outcome.NOT_FOUND).grounded


@given(st.text(st.characters(exclude_categories=())))
def test_cleaned_text_can_be_stored_anywhere_and_stays_clean(text):
    cleaned = clean_text(text)
    assert b"\0" not in cleaned.encode()
    assert clean_text(cleaned) == cleaned


@pytest.mark.parametrize(
    ("question", "english"),
    [
        ("Where did Gödel die?", True),
        ("vpn gateway", True),
        ("Los Angeles office hours", True),
        ("What does 年假 mean?", True),
        ("Was ist die Kündigungsfrist?", False),
        ("In welchem Jahr wurde IBM gegründet?", False),
        ("¿Cuántos días?", False),
        ("年假有几天？", False),
        ("Сколько дней отпуска?", False),
    ],
)
def test_english_is_told_from_other_languages(question, english):
    assert is_english(question) is english


def test_narrowing_a_scope_never_widens_it():
    scope = Scope("a", {"document_ids": ["x", "y"], "metadata": {"team": ["hr", "it"], "year": 1}})
    narrowed = scope.narrowed({"document_ids": ["y", "z"], "metadata": {"team": ["it", "law"]}})
    assert narrowed.filters == {"document_ids": ["y"], "metadata": {"team": ["it"], "year": 1}}
