"""The syntax that the op table and the kernel table share: a head line, then indented lines."""

from dataclasses import dataclass, field
from pathlib import Path


class TableError(Exception):
    """A declaration that the generator cannot accept."""


@dataclass
class Entry:
    place: str
    head: str
    body: list[str] = field(default_factory=list)

    def error(self, problem: str) -> TableError:
        return TableError(f"{self.place}: {problem}")


def read_entries(path: Path) -> tuple[str, list[Entry]]:
    """Returns the comment that opens the file, and the file's entries."""
    introduction: list[str] = []
    entries: list[Entry] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("#"):
            if number == len(introduction) + 1:
                introduction.append(line.lstrip("# "))
        elif line.startswith(" ") and entries:
            entries[-1].body.append(line.strip())
        elif line:
            entries.append(Entry(f"{path}:{number}", line))
    return " ".join(introduction), entries


def require_unique(names: list[str], what: str) -> None:
    repeated = sorted({name for name in names if names.count(name) > 1})
    if repeated:
        raise TableError(f"{what} declared more than once: {', '.join(repeated)}")
