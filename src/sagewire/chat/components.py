"""Components: props that a model writes and a client draws, checked before they count as done."""

from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

from sagewire.chat.request import checked_tool_name
from sagewire.chat.schemas import Json, JsonSchema, Schema, TypedSchema
from sagewire.core.errors import ModelError
from sagewire.stream import Tool

PREFIX = "show_"
_MAX_REPAIRS = 2


class Component:
    """`props` is a Pydantic model, a dataclass or a JSON Schema. The model calls `show_<name>`."""

    __slots__ = ("name", "schema", "spec")

    def __init__(self, name: str, props: type | Mapping[str, Any], description: str = "") -> None:
        self.name = name
        self.schema: Schema = (
            JsonSchema(dict(props)) if isinstance(props, Mapping) else TypedSchema(props)
        )
        description = description or self.schema.json.get("description") or f"Show a {name}."
        self.spec = Tool(checked_tool_name(PREFIX + name), description, self.schema.json)

    async def props(self, arguments: Json) -> Json:
        """The props to draw, or raise `Mismatch`."""
        return self.schema.dump(await self.schema.parse(arguments))


def invalid_props(name: str) -> ModelError:
    return ModelError(f"The model gave the {name} component invalid props.", code="invalid_props")


class Repairs:
    """The components of a run that are still open because their props were invalid."""

    def __init__(self) -> None:
        self._open: dict[str, deque[str]] = {}
        self._failed: list[tuple[str, str]] = []
        self._failures: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return any(self._open.values())

    def fail(self, name: str, part_id: str) -> None:
        self._failures[part_id] += 1
        if self._failures[part_id] > _MAX_REPAIRS:
            raise invalid_props(name)
        self._failed.append((name, part_id))

    def end_reply(self) -> None:
        """Only a later reply can repair: a second call in the same one is a second component."""
        for name, part_id in self._failed:
            self._open.setdefault(name, deque()).append(part_id)
        self._failed.clear()

    def claim(self, name: str) -> str | None:
        """The id under which a new call for this component is a repair, if it is one."""
        return waiting.popleft() if (waiting := self._open.get(name)) else None

    def check_none_left(self) -> None:
        for name, waiting in self._open.items():
            if waiting:
                raise invalid_props(name)
