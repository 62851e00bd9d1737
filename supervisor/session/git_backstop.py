"""Asking git, once a session has ended, what it would now run. It finds what the guards may have missed."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ..audit.sessions import SessionInfo
from ..base import data_cache
from ..base.folders import is_within
from ..classify import git_repositories
from ..state.live_policy import LivePolicy
from . import discover_git

Git = Callable[[Sequence[str], str, Mapping[str, str]], bytes | None]

_MAX_REPOSITORIES = 50
_CLOCK_TICK_NANOSECONDS = 20_000_000  # A file's times come from a coarser clock.


class GitBackstop:
    """Make it before the session starts."""

    def __init__(self, view: LivePolicy, session: SessionInfo, environment: Mapping[str, str]) -> None:
        self._view, self._session, self._environment = view, session, environment
        self._started = time.time_ns() - _CLOCK_TICK_NANOSECONDS
        self._at_first = {top: self._look_at(top) for top in view.policy.layout.work_folders}

    def _look_at(self, top: str) -> tuple[str | None, list[git_repositories.StoredSetting]]:
        return git_repositories.git_folder_of(top), discover_git.stored_settings(top, self._environment)

    def warnings(self, changed: Iterable[str], git: Git) -> Iterator[str]:
        """`changed` are the paths that the session changed."""
        if not self._at_first:
            return
        nested = {
            os.path.dirname(path) for path in changed if path.endswith(("/.git", "/HEAD")) and "/.git/" not in path
        }
        tops = [top for top, at_first in self._at_first.items() if self._look_at(top) != at_first]
        tops += sorted(filter(git_repositories.git_folder_of, nested))
        found = {each: None for top in tops[:_MAX_REPOSITORIES] for each in self._news(top, git)}
        found |= dict.fromkeys([*self._rebase_commands(), *self._committed_unseen(git)])
        approved = self._approved() if found else []
        for file, what in found:
            if not any(is_within(file, path) for path in approved):
                yield f"warning: {file} {what}. No card showed that, so look at it before you run git"

    def _rebase_commands(self) -> Iterator[tuple[str, str]]:
        """`git rebase --continue` runs them."""
        for todo in (f"{folder}/rebase-merge/git-rebase-todo" for folder, _ in self._at_first.values() if folder):
            if self._is_new(todo) and re.search(r"(?m)^[ \t]*(?:exec|x)\s", git_repositories.text_of(todo)):
                yield todo, "now has commands for the unfinished rebase to run"

    def _committed_unseen(self, git: Git) -> Iterator[tuple[str, str]]:
        """A commit can be made elsewhere, and the branch then moved to it with no checkout."""

        def differing(top: str, *compared: str) -> list[str]:
            names = git(["diff", "--name-only", "-z", "--no-renames", *compared], top, self._environment) or b""
            paths = (f"{top}/{name}" for name in os.fsdecode(names).split("\0") if name)
            return [path for path in paths if self._view.policy.paths.labels(path).protected]

        for top, (folder, _) in self._at_first.items():
            at_launch = f"HEAD@{{{self._started // 10**9 - 1}}}"
            if folder and self._is_new(f"{folder}/logs/HEAD") and (paths := differing(top, at_launch, "HEAD")):
                for path in differing(top, "HEAD", "--", *paths):
                    yield path, "has a new version in the last commits, which a checkout would write"

    def _news(self, top: str, git: Git) -> Iterator[tuple[str, str]]:
        from ..policy.config_changes import doubtful_git_settings

        harmless = data_cache.load("harmless_settings.yaml")
        known = {setting[1:] for _, settings in self._at_first.values() for setting in settings}
        listed = os.fsdecode(git(["config", "--list", "--show-origin", "-z"], top, self._environment) or b"").split(
            "\0"
        )
        for origin, entry in zip(listed[::2], listed[1::2], strict=False):
            file, (key, _, value) = (
                os.path.realpath(os.path.join(top, origin.removeprefix("file:"))),
                entry.partition("\n"),
            )
            is_doubtful = (key, value) not in known and doubtful_git_settings([(key, value)], harmless)
            if (
                is_doubtful
                and self._is_new(file)
                and not git_repositories.is_own_tree(os.path.dirname(file), key, value)
            ):
                yield file, f"now sets {key}, which may make git run a program"
        named = os.fsdecode(git(["rev-parse", "--git-path", "hooks"], top, self._environment) or b"").removesuffix("\n")
        hooks = os.path.join(top, named)
        for name in sorted(os.listdir(hooks)) if named and os.access(f"{hooks}/", os.R_OK) else ():
            hook = os.path.realpath(f"{hooks}/{name}")
            is_hook = "." not in name and os.path.isfile(hook) and os.access(hook, os.X_OK)
            if is_hook and self._is_new(hook) and not self._view.policy.paths.labels(hook).protected:
                yield hook, "is now a git hook"

    def _is_new(self, path: str) -> bool:
        return os.path.exists(path) and os.stat(path).st_ctime_ns >= self._started

    def _approved(self) -> list[str]:
        from ..audit.reader import read_records

        cards = [card for card in read_records(self._session, event="card") if card["verdict"] == "allow"]
        return [path for card in cards if card["action"] == "write" for path in (card["target"], *card["also"])]
