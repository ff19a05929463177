"""Finds the files under a path that a person would call its documents."""

import os
import stat
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sagewire.core.errors import InvalidInput
from sagewire.rag.ignoring import Ignores

# File systems keep times this coarsely, so a file this fresh may change and keep its stamp.
_CLOCK_STEP_NS = 2_000_000_000

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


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
    pending = [(root, Ignores.around(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            rules = rules.entering(folder)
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
                if rules.ignores(path, is_folder=is_folder):
                    continue
                if is_folder:
                    pending.append((path, rules))
                elif not entry.is_symlink() or _leads_to_a_document(path, root):
                    _add(found, entry, path.relative_to(root).as_posix())
            except OSError as error:
                found.unreadable[entry.path] = f"It cannot be opened: {error.strerror}."


def _add(found: Survey, entry: os.DirEntry[str], name: str) -> None:
    # A link to a folder inside the root is passed over: its files are found under their own names.
    if entry.is_file():
        found.files.setdefault(entry.path, File(entry.path, name, _stamp(entry.stat())))


def _leads_to_a_document(link: Path, root: Path) -> bool:
    """Whether the link's target is a file that would be taken under its own name."""
    target, rules, path = Path(os.path.realpath(link)), Ignores.around(root), root
    if not target.is_relative_to(root):
        return False
    for part in target.relative_to(root).parts:
        rules, path = rules.entering(path), path / part
        if part.startswith(".") or rules.ignores(path, is_folder=path != target):
            return False
    return True


def _stamp(status: os.stat_result) -> str:
    if abs(time.time_ns() - status.st_mtime_ns) < _CLOCK_STEP_NS:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
