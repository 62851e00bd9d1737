"""Who acts, as far as classifying an act needs to know."""

import os
from collections.abc import Iterator

from ..kernel.entry import Entry
from ..kernel.libc import AT_FDCWD
from ..policy.model import Asker, Request
from ..state.live_policy import LivePolicy
from .hard_links import Aliases
from .keys_by_contents import KeysByContents


class Actor:
    """A command that has not been started, as `check`, a hook or a gate foresees it. The broker knows more."""

    __slots__ = ("aliases", "contents", "view")

    def __init__(self, view: LivePolicy) -> None:
        self.view, self.aliases = view, Aliases()
        self.contents = KeysByContents(view, self.aliases)

    def asker(self) -> Asker:
        return Asker()

    def allows(self, request: Request) -> bool:
        verdict = self.view.decide(request, self.asker)
        return verdict.verdict == "allow" and not verdict.warning

    def has_made(self, entry: Entry) -> bool:
        """Whether the session made it or, if it is not there yet, its folder."""
        try:
            return self.view.shared.marks.made(entry.folder, entry.name if entry.status else "", entry.status)
        except OSError:
            return False

    def has_made_path(self, real_path: str) -> bool:
        try:
            return self.view.shared.marks.made(AT_FDCWD, real_path)
        except OSError:
            return False

    def works_for_the_engine(self) -> bool:
        """Whether it is the engine, or something other than a command that the engine has started."""
        return False

    def wait_for_draft(self, path: str) -> None:
        """Go on once what has been written to this protected file has been judged."""

    def may_look_into(self, pid: int) -> bool:
        """Whether it may have that process's memory, environment and descriptors."""
        return pid == os.getpid()  # That is where /proc/self has led.

    def is_supervisor(self, pid: int) -> bool:
        return False

    def processes_at_hand(self) -> Iterator[int]:
        """Its own process, and then the session's others."""
        return iter(())
