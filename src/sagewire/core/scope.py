"""Who is asking, and so which documents exist for them."""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, Self

from sagewire.core.documents import Reference, as_names
from sagewire.core.errors import InvalidInput
from sagewire.core.text import clean_text


@dataclass(frozen=True, slots=True)
class Scope:
    """A namespace, which nothing ever crosses, and optional ways to narrow it.

    `filters` may hold `document_ids` (a list) and `metadata` (for each key, a value or a list of
    allowed values). `paths` hides synced files that lie outside these absolute paths. `groups`
    hides documents that are limited to other groups. None narrows nothing.
    """

    namespace: str
    filters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    paths: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    _ids: frozenset[str] = field(init=False, repr=False, compare=False)
    _paths: frozenset[str] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.namespace, str) or not self.namespace.strip():
            raise InvalidInput("The namespace may not be blank.")
        if clean_text(self.namespace) != self.namespace:
            raise InvalidInput(f"The namespace {self.namespace!r} has unprintable characters.")
        object.__setattr__(self, "filters", _checked_filters(self.filters))
        object.__setattr__(self, "_ids", frozenset(self.filters.get("document_ids", ())))
        for name in ("paths", "groups"):
            if (names := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_names(names, name))
        object.__setattr__(self, "_paths", frozenset(self.paths or ()))
        if not all(map(os.path.isabs, self._paths)):
            raise InvalidInput("A scope's paths must be absolute, with their links resolved.")

    def with_filters(self, /, **extra: Any) -> Self:
        return replace(self, filters={**self.filters, **extra})

    def narrowed(self, filters: Mapping[str, Any]) -> Self:
        """What passes both this scope's filters and these, where `with_filters` would replace."""
        own, both = self.filters, dict(_checked_filters(filters))
        if "document_ids" in own and "document_ids" in both:
            both["document_ids"] = list(self._ids.intersection(both["document_ids"]))
        if "metadata" in own and "metadata" in both:
            old, new = own["metadata"], both["metadata"]
            shared = {k: list(_spellings(old[k]) & _spellings(new[k])) for k in old.keys() & new}
            both["metadata"] = {**old, **new, **shared}
        return self.with_filters(**both)

    def admits(self, reference: Reference) -> bool:
        """Whether a reference of this namespace passes every filter."""
        return (
            ("document_ids" not in self.filters or reference.document_id in self._ids)
            and (self.paths is None or not reference.path or is_under(reference.path, self._paths))
            and (
                self.groups is None
                or not reference.groups
                or any(group in self.groups for group in reference.groups)
            )
            and all(
                key in reference.metadata
                and not _spellings(wanted).isdisjoint(_spellings(reference.metadata[key]))
                for key, wanted in self.filters.get("metadata", {}).items()
            )
        )


def lineage(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    yield path
    while path != (path := os.path.dirname(path)):  # noqa: PTH120
        yield path


def is_under(path: str, roots: Collection[str]) -> bool:
    """Whether `path` is one of `roots` or lies inside one."""
    return any(one in roots for one in lineage(path))


def _checked_filters(filters: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(filters, Mapping):
        raise InvalidInput(f"filters must be a mapping, not {filters!r:.80}.")
    checked: dict[str, Any] = {}
    for kind, value in filters.items():
        if kind == "document_ids":
            checked[kind] = list(as_names(value, "The document_ids filter"))
        elif kind == "metadata":
            checked[kind] = _checked_conditions(value)
        else:
            raise InvalidInput(f"Unknown filter {kind!r:.80}: use 'document_ids' or 'metadata'.")
    return MappingProxyType(checked)


def _checked_conditions(conditions: object) -> Mapping[str, Any]:
    if not isinstance(conditions, Mapping):
        raise InvalidInput(f"The metadata filter must be a mapping, not {conditions!r:.80}.")
    for key, wanted in conditions.items():
        if not all(isinstance(value, str | int | float) for value in _members(wanted)):
            raise InvalidInput(
                f"The metadata filter on {key!r:.80} must be text, a number, a boolean "
                f"or a list of those, not {wanted!r:.80}."
            )
    return MappingProxyType(dict(conditions))


def _members(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _spellings(value: object) -> set[str]:
    # Command lines and forms can only give text, so 2025 and "2025" are the same value.
    return {one if isinstance(one, str) else json.dumps(one) for one in _members(value)}
