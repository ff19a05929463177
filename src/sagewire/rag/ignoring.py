"""What git would ignore, asked one folder entry at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pathspec import GitIgnoreSpec, RegexPattern


@dataclass(frozen=True)
class Ignores:
    """Patterns in rising order of precedence, each with the folder that it speaks for."""

    patterns: tuple[tuple[Path, str, RegexPattern], ...] = ()

    @classmethod
    def around(cls, root: Path) -> Self:
        """The rules that a repository has for this folder, unless they ignore all of it."""
        above = list(root.parents)
        top = next((at for at, one in enumerate([root, *above]) if (one / ".git").exists()), 0)
        rules = cls()
        for folder, inner in reversed(list(zip(above[:top], [root, *above], strict=False))):
            rules = rules.entering(folder)
            if rules.ignores(inner, is_folder=True):
                return cls()
        # `data/*` ignores all that is in a folder, and not the folder itself.
        inside = (path for path in root.iterdir() if not path.name.startswith("."))
        return cls() if all(rules.ignores(one, is_folder=one.is_dir()) for one in inside) else rules

    def entering(self, folder: Path) -> Self:
        files = (folder / ".git/info/exclude", folder / ".gitignore")
        own = ((folder, *pattern) for file in files if file.is_file() for pattern in _read(file))
        return type(self)((*self.patterns, *own))

    def ignores(self, path: Path, *, is_folder: bool) -> bool:
        # pathspec lets a pattern reach all that is under a folder that it matches. For `!*/` git
        # does not, so each pattern is held to the entry itself.
        for folder, line, pattern in reversed(self.patterns):
            is_anchored = "/" in line.rstrip("/")
            target = path.relative_to(folder).as_posix() if is_anchored else path.name
            target += "/" * (is_folder and line.endswith("/"))
            found = pattern.regex and pattern.regex.search(target)
            if found and (not found.lastgroup or found.end() == len(target)):
                return bool(pattern.include)
        return False


def _read(file: Path) -> Iterator[tuple[str, RegexPattern]]:
    for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        with suppress(ValueError):  # git passes over a malformed pattern.
            for pattern in GitIgnoreSpec.from_lines([line]).patterns:
                yield line.rstrip(), pattern
