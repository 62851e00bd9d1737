"""Guessing, when a protected file is opened for writing, whether it will come out as it was.

The guess only chooses when to ask. What is written is judged either way.
"""

import contextlib
import os
import re
from collections.abc import Iterator

from ..base.folders import ancestors
from ..kernel import procfs
from ..kernel.entry import Entry, entry_at
from ..policy.model import Asker
from ..policy.path_labels import PathLabels, Zone
from . import file_acts, package_tools, settings_changes, ways_out
from .actor import Actor

MAX_BYTES = 1 << 20
_MAX_CANDIDATES = 200


def is_named_by(asker: Asker, path: str) -> bool:
    return os.path.basename(path) in map(os.path.basename, words_of(asker))


def words_of(asker: Asker) -> list[str]:
    """Whatever could be a path in its command or its own arguments, be they shell or inline code."""
    text = asker.command
    with contextlib.suppress(OSError, IndexError):
        text += " " + " ".join(procfs.arguments(asker.lineage[0][0]))
    return list(dict.fromkeys(re.findall(r"[^\s\"'`;&|<>(),=]+", text[:MAX_BYTES])))


def may_stay_the_same(actor: Actor, entry: Entry) -> bool:
    """Tools that set up hooks write them at every install. A command that names the file mostly means to change it."""
    asker, old = actor.asker(), entry.contents(MAX_BYTES)
    if len(old) > MAX_BYTES:
        return False
    if not is_named_by(asker, entry.path) or package_tools.is_hook_manager(asker.lineage[0][0]):
        return not asker.is_known_engine
    named = [os.path.join(asker.cwd, word) for word in words_of(asker)]
    sources = _readable(actor, [*held_by(asker), *named], entry.path)
    return bool(old.strip()) and (
        os.fsdecode(old.strip()) in asker.command
        or any(source.existing().st_size == len(old) and source.contents(MAX_BYTES) == old for source, _ in sources)
    )


def contents_being_copied(actor: Actor, entry: Entry, labels: PathLabels) -> bytes | None:
    """For a new file, as `cp -r` makes it. None unless a copy of the file that the caller holds open is harmless."""
    held = [path for path in held_by(actor.asker()) if os.path.basename(path) == entry.name]
    for source, source_labels in _readable(actor, held, entry.path):
        if len(content := source.contents(MAX_BYTES)) > MAX_BYTES:
            continue
        if not settings_changes.labels_for(actor, entry.path, labels, None, content).protected:
            return content
        if _was_as_guarded(source_labels, labels) and _concerns_only_the_copy(actor, entry, labels):
            return content
    return None


def _was_as_guarded(source: PathLabels, copy: PathLabels) -> bool:
    """A clone brings other protected files unasked, but never git's own."""
    is_gits = copy.protected is not None and copy.protected.style.startswith("git")
    return source.protected == copy.protected if is_gits else source.protected is not None


def _concerns_only_the_copy(actor: Actor, entry: Entry, labels: PathLabels) -> bool:
    if labels.zone is Zone.WORKSPACE and labels.protected and labels.protected.style == "git-config":
        return False  # They may name files of the copy, which nothing guards, and git looks into nested repositories.
    around = (each for each in ancestors(entry.path)[1:] if not ways_out.is_part_of_a_guarded_name(actor, each))
    return ways_out.is_a_new_place(actor, next(around, "/"))


def held_by(asker: Asker) -> list[str]:
    return [path for path in procfs.open_files(asker.lineage[0][0]).values() if path.startswith("/")]


def _readable(actor: Actor, paths: list[str], other_than: str) -> Iterator[tuple[Entry, PathLabels]]:
    for path in filter(os.path.isfile, paths[:_MAX_CANDIDATES]):
        with entry_at(path, follow=True) as source:
            labels = file_acts.labels_of(actor, source)
            is_other = source.status is not None and source.path != other_than
            if is_other and actor.allows(file_acts.request(actor, "read", source, labels)):
                yield source, labels
