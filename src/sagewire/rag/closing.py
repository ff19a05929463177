"""`contextlib.aclosing` for ports, which may return an iterator that has nothing to close."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, nullcontext
from typing import Any, TypeVar, cast

Item = TypeVar("Item")


def closing(items: AsyncIterator[Item]) -> AbstractAsyncContextManager[AsyncIterator[Item]]:
    return aclosing(cast(Any, items)) if hasattr(items, "aclose") else nullcontext(items)
