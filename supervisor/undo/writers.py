"""Who wrote in the folders of which undo keeps nothing: dependencies, build output and caches."""

import contextlib
import json
import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..audit.sessions import SessionInfo
from ..base.folders import is_within
from ..base.text import counted
from ..kernel.files import status_of
from .journal import read_journal

FORMAT = 1
WRITERS = f"writers.{FORMAT}"
_CLOCK_TICK_SECONDS = 0.02  # A file's times come from a coarser clock.
_SCATTERED = "__pycache__"

Act = tuple[str, str, str, str]  # the folder, the program, the action, and the path unless the file is only counted


class Total(NamedTuple):
    folder: str
    program: str
    written: int
    deleted: int

    def __str__(self) -> str:
        """Such as "1,204 files, by npm"."""
        written, deleted = counted(self.written, "file"), counted(self.deleted, "file") + " deleted"
        both = f"{written} written and {self.deleted:,} deleted"
        return f"{both if self.written and self.deleted else written if self.written else deleted}, by {self.program}"


class StrayChange(NamedTuple):
    """One by something other than a package manager or build tool."""

    action: str
    path: str
    program: str
    folder: str


class Writers(NamedTuple):
    totals: list[Total]
    strays: list[StrayChange]

    def among(self, paths: Iterable[str]) -> "Writers":
        """What lies at or beneath one of these. No paths stand for all."""
        if not (tops := [os.path.realpath(path) for path in paths]):
            return self
        totals = [each for each in self.totals if any(is_within(each.folder, top) for top in tops)]
        return Writers(totals, [each for each in self.strays if any(is_within(each.path, top) for top in tops)])


def append(session_folder: str, counts: Mapping[Act, int], first_times: Mapping[Act, float]) -> None:
    """In the journal's form, and in one write, since each worker appends its own."""
    records = "".join(f"\n{json.dumps([first_times[act], *act, count])}" for act, count in counts.items())
    with contextlib.suppress(OSError), open(os.path.join(session_folder, WRITERS), "ab", 0, opener=_private) as file:
        file.write(records.encode())


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def writers_of(session: SessionInfo, since: float = 0) -> Writers:
    """`since` is a time."""
    try:
        records = sorted(read_journal(os.path.join(session.folder, WRITERS)), key=lambda record: record[0])
    except OSError:
        return Writers([], [])
    counts: Counter[tuple[str, str, bool]] = Counter()
    acts: dict[str, list[StrayChange]] = {}
    for time, folder, program, action, path, count in records:
        if time >= since and path:
            acts.setdefault(path, []).append(StrayChange(action, path, program, folder))
        elif time >= since:
            counts[_gathered(folder, session), program, action == "deleted"] += count
    nets = [net for each in acts.values() for net in _net(each, max(since, session.started))]
    strays = [*(each for each in nets if not each.path), *{each.path: each for each in nets if each.path}.values()]
    counts.update((_gathered(each.folder, session), each.program, each.action == "deleted") for each in strays)
    writers = sorted({key[:2] for key in counts})
    totals = [Total(*writer, counts[*writer, False], counts[*writer, True]) for writer in writers]
    totals = [each for each in totals if each.written != each.deleted or os.path.lexists(each.folder)]  # no scratch
    # A folder that went as a whole hides nothing.
    listed = [each for each in strays if each.path and (each.action != "deleted" or os.path.lexists(each.folder))]
    return Writers(totals, sorted(listed, key=lambda each: each.path))


def _gathered(folder: str, session: SessionInfo) -> str:
    return f"{session.workspace}/**/{_SCATTERED}" if os.path.basename(folder) == _SCATTERED else folder


def _net(acts: list[StrayChange], since: float) -> Iterator[StrayChange]:
    """What all that was done to one path has come to. The disk knows what tools did to it afterwards."""
    is_new, writes = acts[0].action == "created", [act for act in acts if act.action != "deleted"]
    if not (status := status_of(acts[0].path)):
        if not is_new:
            yield acts[-1]._replace(action="deleted")
    elif not writes:
        yield acts[-1]._replace(path="")  # A tool has put it back, so it is only counted.
    elif status.st_ctime >= since - _CLOCK_TICK_SECONDS:  # Otherwise it was opened, and never written.
        net = writes[-1]._replace(action="created" if is_new else "changed")
        if stat.S_ISDIR(status.st_mode):  # It was moved here.
            yield from (net._replace(path=f"{top}/{name}") for top, _, names in os.walk(net.path) for name in names)
        else:
            yield net
