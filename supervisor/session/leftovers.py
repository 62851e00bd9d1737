"""Saying what went with a session, which would otherwise puzzle."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..base.text import size
from ..base.trees import remove_tree
from ..kernel.procfs import Stat
from ..state.shared_memory import Fact, Facts

_LARGE_FILE_BYTES = 10_000_000


def name_processes(ended: Sequence[Stat], facts: Facts, say: Callable[[str], None]) -> None:
    ours = {process.pid for process in ended if facts.has(Fact.RUNS_TERMINALS, process.identity)}
    if counts := Counter(each.name for each in ended if ours.isdisjoint((each.pid, each.parent))).most_common():
        named = [name if count == 1 else f"{name} ({count})" for name, count in counts]
        say(f"ended the processes that the command left running: {first_few(named)}")


def remove_temp_folder(folder: str, say: Callable[[str], None]) -> None:
    removed = Counter(remove_tree(folder, _LARGE_FILE_BYTES)).most_common()
    if large := [each for each in removed if each[0][0] != "."]:  # Bun unpacks its libraries under hidden names.
        named = [f"{path} ({size(length)})" for path, length in large]
        say(f"the session's TMPDIR was removed, and with it {first_few(named)}")


def first_few(items: Sequence[str], most: int = 3) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")
