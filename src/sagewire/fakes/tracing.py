"""A tracer that keeps what it is told."""

from dataclasses import dataclass, field
from typing import Any, Self


@dataclass
class FakeSpan:
    name: str
    attributes: dict[str, Any]
    children: list["FakeSpan"] = field(default_factory=list)
    closed: bool = False

    def set(self, **attributes: Any) -> None:
        self.attributes.update(attributes)

    def child(self, name: str, **attributes: Any) -> "FakeSpan":
        self.children.append(FakeSpan(name, attributes))
        return self.children[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True


@dataclass
class FakeTracer:
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    spans: list[FakeSpan] = field(default_factory=list)

    def event(self, name: str, **fields: Any) -> None:
        self.events.append((name, fields))

    def span(self, name: str, **attributes: Any) -> FakeSpan:
        self.spans.append(FakeSpan(name, attributes))
        return self.spans[-1]
