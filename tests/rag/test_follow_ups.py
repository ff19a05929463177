import pytest

from sagewire import Turn
from sagewire.inference import LocalEmbedder
from sagewire.rag.follow_ups import FollowUpRewriter

REWRITER = FollowUpRewriter(LocalEmbedder())
LEAVE = "How much leave do employees get?"


@pytest.mark.parametrize(
    ("earlier", "question", "searched"),
    [
        (LEAVE, "and for contractors?", "How much leave do contractors get?"),
        (LEAVE, "Does it expire?", "Does leave expire?"),
        ("How much is the Starter plan?", "And Business?", "How much is the Business plan?"),
        ("What does the X200 weigh?", "what about the X300", "What does the X300 weigh?"),
        ("When was IBM founded?", "Where is it based?", "Where is IBM based?"),
        ("What is the hotel cap?", "and in winter?", "What is the hotel cap in winter?"),
        *(
            (LEAVE, alone, alone)
            for alone in (
                "Can a guest bring their dog?",
                "How long does it take to get a badge?",
                "Is it possible to work abroad?",
                "Who runs IT support?",
                "wifi password",
            )
        ),
    ],
)
async def test_only_a_question_that_leans_on_the_last_is_rewritten(earlier, question, searched):
    assert await REWRITER.rewrite(question, [Turn(earlier, "…")]) == searched
