"""Checks a value against a JSON Schema, as a function or as a program that stops itself in time.

It imports nothing from sagewire, so that the program starts quickly.
"""

import faulthandler
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import jsonschema
import regex
from referencing import Registry

_MAX_PROBLEMS = 8
_MAX_PROBLEM_CHARS = 300
_SECONDS = 2
_MAX_MEMORY_BYTES = 1 << 30


def problems(schema: dict[str, Any], value: object) -> list[str] | None:
    """What is wrong with `value`, or None if the schema itself cannot be used."""
    try:
        draft: Any = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        draft.check_schema(schema, format_checker=None)
        checker = jsonschema.validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]
        # Left without a registry, jsonschema fetches whatever address a `$ref` names.
        errors = checker(schema, registry=Registry()).iter_errors(value)
        return [_described(error) for error in islice(errors, _MAX_PROBLEMS)]
    except Exception:
        # A bad schema fails in many ways: as an unresolvable reference, a pattern, a recursion.
        return None


def _pattern(
    checker: object, pattern: str, value: object, schema: object
) -> Iterator[jsonschema.ValidationError]:
    """Schemas come from JavaScript, whose `\\p{L}` and `(?<name>…)` the `re` module refuses."""
    if isinstance(value, str) and not regex.search(pattern, value):
        yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")


def _described(error: jsonschema.ValidationError) -> str:
    # A message begins with the whole value, and ends with the reason.
    return f"{error.json_path}: {error.message[-_MAX_PROBLEM_CHARS:]}"


def _main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    schema, value = json.load(sys.stdin.buffer)
    # This timer needs no interpreter lock, so it also ends a pattern that never lets go of it.
    faulthandler.dump_traceback_later(_SECONDS, exit=True)
    json.dump(problems(schema, value), sys.stdout)


if __name__ == "__main__":
    _main()
