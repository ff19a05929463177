"""JSON and JSON Lines, as tables and as lines that keep the path to each value."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from sagewire.core.errors import TooLarge
from sagewire.core.limits import MAX_DEPTH
from sagewire.parsing.plain import decode
from sagewire.parsing.reading import TERMINAL_COLOUR, Reading, one_line, prose, table
from sagewire.parsing.source import code_blocks, refuse_lock_file

# A cell holds a fact. Anything longer is prose, which is quoted by the sentence.
_CELL_CHARS = 300
_MAX_COLUMNS = 40
_NAMED_LINES = 5
_NAMING_KEYS = ("name", "title", "id", "key")
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|^```\w*$"
_COMMENTS = re.compile(f"({_STRING})|{_COMMENT}", re.MULTILINE)
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*+(?:[\]}}]|\Z))")
_BETWEEN_VALUES = re.compile(r"[\s,]*")


class _Object(NamedTuple):
    """Pairs rather than a dictionary, in which a repeated key would lose a value."""

    pairs: list[tuple[str, Any]]


# Numbers stay as they were typed: version 1.10 is not 1.1.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str, strict=False
)


def read(content: bytes) -> Reading:
    text = decode(content)
    refuse_lock_file(text)
    try:
        return Reading([_page(_values(text))])
    except json.JSONDecodeError as error:
        return _by_line(text) or Reading(
            [code_blocks(text)],
            [f"The JSON is invalid or cut short at line {error.lineno}, so it was read as text."],
        )


def _values(text: str) -> list[Any]:
    """The values in `text`, one after another. Comments and trailing commas are allowed."""
    try:
        return list(_decoded(text))
    except json.JSONDecodeError:
        bare = _COMMENTS.sub(lambda match: match[1] or "\n" * match[0].count("\n") or " ", text)
        return list(_decoded(_TRAILING_COMMAS.sub(r"\1", bare)))


def _decoded(text: str) -> Iterator[Any]:
    at = len(text) - len(text.lstrip())
    while at < len(text):
        try:
            value, end = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise _too_deep() from None
        yield value
        gap = _BETWEEN_VALUES.match(text, end)
        at = gap.end() if gap else end
        if isinstance(value, str) and at < len(text) and "\n" not in text[end:at]:
            raise json.JSONDecodeError("Extra data", text, at)


def _by_line(text: str) -> Reading | None:
    """JSON Lines with bad rows, which are kept as text. `None` if this is not JSON Lines."""
    values, bad = [], {}
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        try:
            values += _values(line)
        except json.JSONDecodeError:
            bad[number] = line
    records = sum(line.startswith(("{", "[")) and n not in bad for n, line in enumerate(lines, 1))
    if not 0 < len(bad) <= records or text.lstrip().startswith("[\n"):
        return None
    named = ", ".join(map(str, list(bad)[:_NAMED_LINES]))
    more = f" and {len(bad) - _NAMED_LINES:,} more" * (len(bad) > _NAMED_LINES)
    return Reading(
        [_page(values) + "\n\n" + code_blocks("\n".join(bad.values()))],
        [f"The JSON is invalid or cut short at line {named}{more}, which was read as text."],
    )


def _too_deep() -> TooLarge:
    return TooLarge(f"JSON may be nested at most {MAX_DEPTH} levels deep. Flatten it.")


def _page(values: list[Any]) -> str:
    text = "\n\n".join(filter(None, _blocks(values[0] if len(values) == 1 else values, "", 0)))
    # Logs hold colours as escapes, which become codes only once the strings are decoded.
    return re.sub(TERMINAL_COLOUR, "", text)


def _blocks(value: Any, path: str, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if (text := _flat(value)) is not None:
        first, *rest = list(filter(None, map(one_line, re.split(r"\n\s*\n", text)))) or ['""']
        yield from map(prose, [f"{path}: {first}" if path else first, *rest])
    elif isinstance(value, _Object):
        for key, member in value.pairs:
            yield from _blocks(member, _joined(path, key), depth + 1)
    else:
        yield from _list_blocks(value, path, depth)


def _list_blocks(members: list[Any], path: str, depth: int) -> Iterator[str]:
    """Records as a table, and any member that does not fit in one by itself."""
    records = enumerate(map(_record, members))
    for are_records, group in groupby(records, lambda pair: pair[1] is not None):
        run = list(group)
        rows = _rows([record for _, record in run if record]) if are_records else []
        if rows:
            yield prose(path)
            yield table(rows)
            continue
        for index, _ in run:
            member = members[index]
            yield from _blocks(member, f"{path}[{_name(member) or index}]", depth + 1)


def _rows(records: list[dict[str, str]]) -> list[list[str]]:
    """A header and rows, or nothing if the records have too little in common."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > _MAX_COLUMNS or len(names) * len(records) > 4 * sum(map(len, records)):
        return []
    rows = [[record.get(name, "") for name in names] for record in records]
    return [names, *rows] if rows else []


def _record(value: Any, path: str = "", depth: int = 0) -> dict[str, str] | None:
    """An object's values by their paths, if each fits in a cell."""
    if not isinstance(value, _Object) or not value.pairs or depth > 2:
        return None
    record: dict[str, str] = {}
    for key, member in value.pairs:
        name, text = _joined(path, key), "" if member is None else _flat(member)
        cells = _record(member, name, depth + 1) if text is None else {name: text}
        if cells is None or len(text or "") > _CELL_CHARS or not record.keys().isdisjoint(cells):
            return None
        record |= cells
    return record


def _flat(value: Any) -> str | None:
    """A single value, or a list of short ones, as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, _Object):
        return None if value.pairs else "{}"
    if not isinstance(value, list):
        return json.dumps(value)
    if any(isinstance(member, list | _Object) for member in value):
        return None
    texts = [_flat(member) or '""' for member in value]
    if any(len(text.split()) > 5 for text in texts):
        return None
    return ("; " if any("," in text for text in texts) else ", ").join(texts) or "[]"


def _name(member: Any) -> str:
    """What a member of a list calls itself, which says more than its position."""
    fields = (
        {key.lower(): text for key, text in member.pairs} if isinstance(member, _Object) else {}
    )
    names = (fields.get(key) for key in _NAMING_KEYS)
    return next((one_line(n) for n in names if isinstance(n, str) and 0 < len(n) <= 60), "")


def _joined(path: str, key: str) -> str:
    return f"{path}.{one_line(key)}" if path else one_line(key)
