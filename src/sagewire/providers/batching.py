"""Sending many texts to a service that limits how many, and how much, one request may hold."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from sagewire.providers.failures import Failure

T = TypeVar("T")

_TOO_MUCH = re.compile(r"(?i)tokens|batch|too (large|long|many)|(maximum|at most) .{0,30}\d")
_SPECIAL_TOKENS = 8


class Limits(NamedTuple):
    texts: int
    tokens: int


def most_tokens(text: str) -> int:
    """A bound that holds for any script without a tokenizer: a token is at least a byte."""
    return len(text.encode(errors="replace")) + _SPECIAL_TOKENS


async def in_batches(
    texts: Sequence[str],
    send: Callable[[Sequence[str]], Awaitable[list[T]]],
    limits: Limits,
    *,
    tokens_beside_each: int = 0,
) -> list[T]:
    """One result for each text, in order. A batch that is refused as too large is halved."""
    results: list[T] = []
    most = limits.texts
    while len(results) < len(texts):
        ahead = texts[len(results) : len(results) + most]
        batch = list(_fitting(ahead, limits.tokens, tokens_beside_each))
        try:
            results += await send(batch)
        except Failure as failure:
            if len(batch) == 1 or not _is_too_large(failure):
                raise
            most = len(batch) // 2
    return results


def in_order(count: int, indexed: Sequence[tuple[int, T]]) -> list[T]:
    """Put a service's results back in the order of the inputs, each of which must have one."""
    ordered = sorted(indexed, key=lambda pair: pair[0])
    if [index for index, _ in ordered] != list(range(count)):
        raise Failure("invalid_reply", message="The service did not return one result per text.")
    return [result for _, result in ordered]


def _fitting(texts: Sequence[str], room: int, beside_each: int) -> Iterator[str]:
    for position, text in enumerate(texts):
        room -= most_tokens(text) + beside_each
        if room < 0 and position:
            return
        # An empty string is refused, and would take its whole batch with it.
        yield text or " "


def _is_too_large(failure: Failure) -> bool:
    return failure.code == "context_length" or (
        failure.code == "rejected" and bool(_TOO_MUCH.search(failure.detail))
    )
