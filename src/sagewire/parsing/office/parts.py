"""The parts of a Word or PowerPoint file, and the links between them."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.package import Element, Package, resolved

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"


class Part:
    def __init__(self, package: Package, name: str = "") -> None:
        self.package, self.name = package, name

    @cached_property
    def root(self) -> Element:
        root = self.package.xml(self.name)
        # Newer features are written twice, the second time for old programs.
        for choices in list(root.iter(f"{_MC}AlternateContent")):
            del choices[1:]
        return root

    def linked(self, link: str | None) -> "Part | None":
        _, name = self._links.get(link or "", ("", ""))
        return Part(self.package, name) if name in self.package else None

    def related(self, *kinds: str) -> Iterator["Part"]:
        """The parts that this one links to as "styles", "notesSlide" and so on."""
        for kind, name in self._links.values():
            if kind in kinds and name in self.package:
                yield Part(self.package, name)

    def first(self, kind: str) -> Element | None:
        return next((part.root for part in self.related(kind)), None)

    @cached_property
    def _links(self) -> dict[str, tuple[str, str]]:
        folder, file = posixpath.split(self.name)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.get("Id", ""): (
                posixpath.basename(link.get("Type", "")),
                resolved(self.name, link.get("Target", "")),
            )
            for link in (self.package.xml(name) if name in self.package else ())
            if link.get("TargetMode") != "External"
        }


def main_part(content: bytes, tag: str, program: str) -> Part:
    """The part that holds the others together, whose root must be `tag`."""
    part = next(Part(Package(content)).related("officeDocument"), None)
    if part is None or part.root.tag != tag:
        raise UnreadableDocument(
            f"The file is not a {program} file. Give it the suffix of the program that made it."
        )
    return part
