"""A job's journal of what its plugins touched, and the record that it comes down to.

The journal is a file, so that a plugin's forks write to it too, and a crash does not lose it.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import cast

from boundbench.plugins.uses import Kind, Site, Use

_MOST_TEXT = 2**20  # a larger file is data, and is not searched for the study's own path
_OF_PATHS = ("file", "exists", "listing", "wrote", "made")


class Journal:
    """Beside the kinds of `Use`, an entry is one of these.

    wrote: the job changed the path.  made: it gave the file all its content.

    `before_reading` is given each file that is about to be read, or None if it is not known which.
    """

    def __init__(
        self, path: Path, site: Site, before_reading: Callable[[Path | None], object] = id
    ) -> None:
        self.path, self.site, self._before_reading = path, site, before_reading
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._seen: set[tuple[str, ...]] = set()

    def note(self, kind: str, names: Sequence[str] = ()) -> None:
        if (kind, *names) in self._seen:
            return
        if kind == "file" and ("made", *names) not in self._seen:
            self._before_reading(self.site.path(names[0]))
        elif kind == "untracked":
            self._before_reading(None)
        states = None  # to be looked up at the end
        if kind in ("file", "exists", "listing", "variable", "limits"):
            states = self.site.states(cast(Kind, kind), names)
        line = f"{json.dumps([kind, names, states])}\n".encode()
        while line:
            line = line[os.write(self._file, line) :]
        self._seen.add((kind, *names))

    def record(self) -> list[Use]:
        uses: dict[tuple[str, ...], Use] = {}
        # Loading looks at every listed plugin, which does not make this job depend on them.
        listed = [
            Use("exists", self.site.names(self.site.study / name), ["file"])
            for name in self.site.plugins
        ]
        for use in self._uses():
            if use not in listed:
                uses.setdefault((use.kind, *use.names), use)
        if any(map(self._names_the_study, uses.values())):
            uses["location",] = Use("location", [], self.site.states("location", []))
        return [uses[key] for key in sorted(uses)]

    def _uses(self) -> Iterator[Use]:
        entries = [json.loads(line) for line in self.path.read_text(encoding="utf-8").splitlines()]
        place = self.site.place
        written = {place(names[0]) for kind, names, _ in entries if kind in ("wrote", "made")}
        refilled = {path.parent for path in written}
        made = set()
        for kind, names, first in entries:
            if kind not in _OF_PATHS:
                yield Use(kind, names, first or self.site.states(kind, names))
                continue
            path = place(names[0])
            if kind == "made":
                made.add(path)
            elif kind != "wrote" and path not in made:
                if path in written or (kind == "listing" and path in refilled):
                    yield self._settled("rewritten" if kind == "file" else kind, names, None)
                else:
                    yield self._settled(kind, names, first)

    def _settled(self, kind: Kind, names: Sequence[str], first: list[str] | None) -> Use:
        last = self.site.states(kind, names)
        return Use(kind, names, last if first in (None, last) else [])

    def _names_the_study(self, use: Use) -> bool:
        """Code that spells out the study's path would, from a copy, still read the original."""
        if use.kind != "file" or not (path := self.site.path(use.names[0])).is_file():
            return False
        small = path.stat().st_size < _MOST_TEXT and os.access(path, os.R_OK)
        return small and spells_out(self.site, os.fsdecode(path.read_bytes()))


def spells_out(site: Site, text: str) -> bool:
    folders = {os.path.normpath(site.study), os.path.realpath(site.study)}
    folders |= {folder.replace(os.path.expanduser("~"), "~", 1) for folder in folders}
    return any(folder + end in text for folder in folders for end in "/\"'")
