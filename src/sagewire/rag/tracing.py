"""The tracer in use when none is given."""

from typing import Any, Self


class Untraced:
    """Both a `Tracer` and its `Span`, and it records nothing."""

    def event(self, name: str, **fields: Any) -> None: ...

    def set(self, **attributes: Any) -> None: ...

    def span(self, name: str, **attributes: Any) -> Self:
        return self

    child = span

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None: ...
