"""What a model's arguments must look like: a JSON Schema, or a type that Pydantic understands."""

import asyncio
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from sagewire.core.errors import InvalidInput, ModelError
from sagewire.stream import from_json, to_json

Json = dict[str, Any]

# Without these keywords, a small schema takes time in proportion to the value that it checks.
_UNBOUNDED = re.compile(rb'"(?:pattern\w*|\$\w*[rR]ef|unevaluated\w+|uniqueItems)":')
_SMALL_BYTES, _SMALL_SUBSCHEMAS = 8192, 64
_CHECKER = Path(__file__).with_name("schema_check.py")
_PROCESSES = ThreadPoolExecutor(2, "sagewire-schema")


class Mismatch(Exception):
    """The arguments do not fit. The message is for the model, so that it can try again."""


class Schema(Protocol):
    @property
    def json(self) -> Json: ...

    async def parse(self, arguments: Json) -> Any:
        """The value that the arguments spell, or raise `Mismatch`."""

    def dump(self, value: Any) -> Json:
        """A parsed value as JSON again."""


def object_of(required: Json, optional: Json | None = None) -> Json:
    """The JSON Schema of an object with these properties."""
    return {"type": "object", "properties": required | (optional or {}), "required": [*required]}


def list_of(items: Json, **rules: int) -> Json:
    return {"type": "array", "items": items, **rules}


STRING: Json = {"type": "string"}


@dataclass(frozen=True, slots=True)
class JsonSchema:
    """May come from a request, so it is never trusted to finish or to name a safe address."""

    json: Json

    async def parse(self, arguments: Json) -> Json:
        spelled = to_json(self.json)
        small = len(spelled) <= _SMALL_BYTES and spelled.count(b"{") <= _SMALL_SUBSCHEMAS
        if small and not _UNBOUNDED.search(spelled):
            found = await asyncio.to_thread(_check_here, self.json, arguments)
        else:
            loop = asyncio.get_running_loop()
            found = await loop.run_in_executor(_PROCESSES, _check_apart, self.json, arguments)
        if found is None:
            raise ModelError(
                "A tool's schema is invalid, refers outside itself, or takes too long to check.",
                code="invalid_schema",
            )
        if found:
            raise Mismatch("; ".join(found))
        return arguments

    def dump(self, value: Json) -> Json:
        return value


def _check_here(schema: Json, value: Json) -> list[str] | None:
    from sagewire.chat.schema_check import problems

    return problems(schema, value)


def _check_apart(schema: Json, value: Json) -> list[str] | None:
    """A thread cannot be stopped, and one that matches a pattern stops all the others."""
    command = [sys.executable, "-P", str(_CHECKER)]
    done = subprocess.run(command, input=to_json([schema, value]), capture_output=True)
    found: list[str] | None = None if done.returncode else from_json(done.stdout)
    return found


class TypedSchema:
    """A Pydantic model, a dataclass or a TypedDict."""

    def __init__(self, kind: type) -> None:
        import pydantic
        from pydantic.json_schema import GenerateJsonSchema

        class Untitled(GenerateJsonSchema):
            def field_title_should_be_set(self, schema: object) -> bool:
                return False

        try:
            self._adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(kind)
            self.json = self._adapter.json_schema(schema_generator=Untitled)
        except pydantic.PydanticUserError as error:
            reason = error.message.splitlines()[0]
            raise InvalidInput(f"{kind.__name__} has no JSON Schema: {reason}") from error
        # A recursive type comes as a bare reference, and services want an object at the top.
        if reference := self.json.pop("$ref", None):
            self.json |= self.json["$defs"][reference.rpartition("/")[2]]
        if self.json.get("type") != "object":
            raise InvalidInput(f"{kind.__name__} must be a model, a dataclass or a TypedDict.")
        self.json.pop("title", None)

    async def parse(self, arguments: Json) -> Any:
        import pydantic

        try:
            return self._adapter.validate_json(to_json(arguments, mended=True))
        except pydantic.ValidationError as error:
            found = (
                f"{'.'.join(map(str, ('$', *one['loc'])))}: {one['msg']}"
                for one in error.errors()[:8]
            )
            raise Mismatch("; ".join(found)) from None

    def dump(self, value: Any) -> Json:
        dumped: Json = self._adapter.dump_python(value, mode="json", by_alias=True)
        return dumped
