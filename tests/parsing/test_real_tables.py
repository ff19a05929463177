import json

import pytest

from sagewire.core.segments import Kind, segment
from tests.outside import SHARED, needs_shared
from tests.parsing.files import text_of

pytestmark = needs_shared


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_each_labelled_phrase_is_read_and_its_answer_is_a_cell(suffix):
    labels = map(json.loads, (SHARED / "data/documents.jsonl").read_text("utf-8").splitlines())
    labels = [label for label in labels if label["file"].endswith(suffix)]

    assert labels
    for label in labels:
        text = text_of(label["file"], (SHARED / "data/documents" / label["file"]).read_bytes())
        rows = " ".join(text[one.start : one.end] for one in segment(text) if one.kind is Kind.ROW)
        assert label["phrase"] in " ".join(rows.replace("|", " ").split())
        assert f"| {label['answer']} |" in rows
