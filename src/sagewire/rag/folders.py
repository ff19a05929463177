"""Finds the files under a path that a person would call its documents."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from sagewire.core.errors import InvalidInput

# File systems keep times this coarsely, so a file this fresh may change and keep its stamp.
_CLOCK_STEP_NS = 2_000_000_000

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_Rules = Sequence[tuple[Path, GitIgnoreSpec]]


@dataclass(frozen=True, slots=True)
class File:
    """`stamp` changes when the content does, and is empty when that cannot be promised."""

    path: str
    name: str
    stamp: str
    named: bool = False


@dataclass
class Survey:
    """What was found. Nothing is known of what lies under the paths in `unreadable`."""

    files: dict[str, File] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)


def absolute(paths: Paths) -> list[str]:
    """One spelling for each path, however it was typed and whatever links it went through."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    if "" in listed:
        raise InvalidInput("A path is empty. For the current folder, give '.'.")
    return [os.path.realpath(path) for path in listed]


def survey(roots: Sequence[str]) -> Survey:
    """Leaves out hidden and git-ignored files, and links that lead out of their folder."""
    found = Survey()
    for root in map(Path, roots):
        try:
            status = root.stat()
            if stat.S_ISDIR(status.st_mode):
                _walk(root, found)
            elif stat.S_ISREG(status.st_mode):
                found.files[str(root)] = File(str(root), root.name, _stamp(status), named=True)
            else:
                found.unreadable[str(root)] = "It is neither a file nor a folder."
        except OSError as error:
            found.unreadable[str(root)] = f"It cannot be opened: {error.strerror}."
    return found


def _walk(root: Path, found: Survey) -> None:
    pending = [(root, _inherited_rules(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            rules = [*rules, *_rules_in(folder)]
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            found.unreadable[str(folder)] = f"It cannot be opened: {error.strerror}."
            continue
        for entry in entries:
            path = folder / entry.name
            # Office marks each open file with a hidden one whose name starts with ~$.
            if entry.name.startswith((".", "~$")):
                continue
            try:
                is_folder = entry.is_dir(follow_symlinks=False)
                if _is_ignored(path, is_folder, rules):
                    continue
                if is_folder:
                    pending.append((path, rules))
                elif not entry.is_symlink() or _leads_to_a_document(path, root, rules):
                    _add(found, entry, path.relative_to(root).as_posix())
            except OSError as error:
                found.unreadable[entry.path] = f"It cannot be opened: {error.strerror}."


def _add(found: Survey, entry: os.DirEntry[str], name: str) -> None:
    # A link to a folder inside the root is passed over: its files are found under their own names.
    if entry.is_file():
        found.files.setdefault(entry.path, File(entry.path, name, _stamp(entry.stat())))


def _leads_to_a_document(link: Path, root: Path, rules: _Rules) -> bool:
    """Whether the link's target is a file that would be taken under its own name."""
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        return False
    rules, path = [rule for rule in rules if root.is_relative_to(rule[0])], root
    for part in target.relative_to(root).parts:
        rules, path = [*rules, *_rules_in(path)], path / part
        if part.startswith(".") or _is_ignored(path, path != target, rules):
            return False
    return True


def _stamp(status: os.stat_result) -> str:
    if abs(time.time_ns() - status.st_mtime_ns) < _CLOCK_STEP_NS:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _rules_in(folder: Path) -> _Rules:
    return [
        rule for name in (".git/info/exclude", ".gitignore") for rule in _rules_of(folder, name)
    ]


def _rules_of(folder: Path, name: str) -> _Rules:
    file = folder / name
    if not file.is_file():
        return []
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """git passes over a malformed pattern, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _inherited_rules(root: Path) -> _Rules:
    """The rules of the repository around the root, unless they ignore the very folder asked for."""
    rules: _Rules = []
    for folder in (root, *root.parents):
        if folder != root:
            rules = [*_rules_in(folder), *rules]
        if (folder / ".git").exists():
            # `data/*` ignores all that is in a folder, and not the folder itself.
            inside = (_is_ignored(path, path.is_dir(), rules) for path in _visible_in(root))
            return [] if _is_ignored(root, True, rules) or all(inside) else rules
    return []


def _visible_in(folder: Path) -> Iterator[Path]:
    return (path for path in folder.iterdir() if not path.name.startswith("."))


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
