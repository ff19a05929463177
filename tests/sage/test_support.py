"""A language model's sentences are checked against their sources, by the real entailment model."""

import pytest

from sagewire import RawSource, Scope
from sagewire.inference import LocalEntailment
from sagewire.rag.figures import in_figures_of
from sagewire.rag.support import EntailmentChecker
from sagewire.stream import Done, Message, StreamOptions, Text
from tests.wiring import Scripted, quick_sage

SCOPE = Scope("acme")
CHECKER = EntailmentChecker(LocalEntailment())
LEAVE = "Employees accrue 20 days of paid leave per year."
DESK = "The help desk is open from 08:00 to 18:00."
HOTELS = "The hotel cap is £170 in London and £125 in Leeds."
POLICY = f"{LEAVE} Dogs are not allowed in the office. {DESK} {HOTELS}"


@pytest.fixture
async def answer_to(tmp_path):
    model = Scripted()
    async with quick_sage(tmp_path / "store.db", model=model, checker=CHECKER) as sage:
        await sage.ingest(RawSource("policy.txt", POLICY.encode()), SCOPE)
        await sage.ingest(RawSource("de.txt", "Der Urlaub beträgt 30 Tage.".encode()), SCOPE)

        async def answer_to(reply):
            model.fragments = [reply]
            return await sage.query("leave for employees", SCOPE)

        yield answer_to


@pytest.mark.parametrize(
    ("reply", "quote"),
    [
        ("According to the policy, staff earn **twenty** days of paid leave a year [1].", LEAVE),
        ("Sure! The help desk is open until 6 pm. [1]\n\nLet me know if you need more.", DESK),
        (f"{LEAVE} [1][2]", LEAVE),
        ("The hotel cap in Leeds is £125 [1].", HOTELS),
    ],
)
async def test_a_true_sentence_is_supported_and_quotes_what_backs_it(answer_to, reply, quote):
    answer = await answer_to(reply)
    assert (answer.grounded, answer.unsupported) == (True, ())
    assert (answer.citations[0].quote, answer.citations[0].supported) == (quote, True)
    assert all(other.supported is None for other in answer.citations[1:])


@pytest.mark.parametrize(
    "claim",
    [
        "Employees accrue 25 days of paid leave per year.",
        "Dogs are allowed in the office.",
        "The help desk is open from 8 am to 8 pm.",
        "The hotel cap in Leeds is £170.",
        "Lunch is free on Fridays.",
    ],
)
async def test_a_false_sentence_ungrounds_the_answer_whether_it_is_marked_or_not(answer_to, claim):
    marked, unmarked = await answer_to(f"{claim} [1]"), await answer_to(f"{LEAVE} [1] {claim}")

    assert (marked.grounded, marked.citations[0].supported) == (False, False)
    assert (unmarked.grounded, unmarked.citations[0].supported) == (False, True)
    assert marked.unsupported == unmarked.unsupported == (claim,)


async def test_in_another_language_figures_are_compared_and_the_rest_is_unchecked(answer_to):
    for days, supported in ((30, None), (40, False)):
        answer = await answer_to(f"Sie haben {days} Tage Urlaub und nicht mehr [2].")
        assert answer.citations[0].supported is supported


async def test_the_chat_checks_by_the_same_code(tmp_path):
    class Inventing:
        name = "inventing"

        async def stream(self, options):
            yield Text("Employees accrue 99 days of paid leave per year [1].")
            yield Done()

    async with quick_sage(tmp_path / "store.db", model=Inventing(), checker=CHECKER) as sage:
        await sage.ingest(RawSource("policy.txt", POLICY.encode()), SCOPE)
        request = StreamOptions([Message.user("How much leave?")])
        *_, done = [event async for event in sage.chat().stream(request, SCOPE)]

    assert (done.grounded, done.citations[0].supported, len(done.unsupported)) == (False, False, 1)


@pytest.mark.parametrize(
    ("claim", "text", "restated"),
    [
        ("two hundred and fifty seats", "250 seats", "250 seats"),
        ("at 3:30 pm", "until 15:30", "at 15:30"),
        ("£1200.50", "£1,200.5", "£1,200.5"),
        ("one of them", "no figures", "one of them"),
        ("at 8 pm", "from 08:00", None),
        ("on Mondays", "every Tuesday", None),
        ("12 days", "112 days", None),
    ],
)
def test_figures_are_compared_however_they_are_written(claim, text, restated):
    assert in_figures_of(claim, text) == restated
