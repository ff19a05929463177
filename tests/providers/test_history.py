import time

import pytest

from sagewire import ModelError
from sagewire.providers.history import Conversation
from sagewire.stream import ArtifactPart, ImagePart, Message, StreamOptions


def told(part):
    return Conversation.of(StreamOptions([Message("user", [part])])).turns[0].text


@pytest.mark.parametrize("content", ["plain", "```", "a ```````` b"])
def test_an_artifact_cannot_close_its_own_fence(content):
    _, opening, shown, closing = told(ArtifactPart("a", "T", "", content, "done")).split("\n")

    assert shown == content
    assert opening == closing and closing.startswith("```") and closing not in content


def test_parts_as_large_as_a_request_do_not_hold_the_event_loop():
    artifact = ArtifactPart("a", "T", "", "` " * 15_000_000, "done")
    image = ImagePart("data:image/png" + ";a" * 15_000_000)
    since = time.thread_time()

    told(artifact)
    with pytest.raises(ModelError, match="base64"):
        told(image)

    assert time.thread_time() - since < 0.6
