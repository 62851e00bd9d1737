"""Read-only questions to the repository that a git command would act on."""

import functools
import os
import re
import shlex
from collections.abc import Sequence

from ...base.projects import work_tree_around
from ...base.text import counted
from ...syntax.getopt import Arguments
from ...syntax.git_argv import split_git
from ..invocation import VAGUE, Invocation, plain

NAMES_ONLY = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-relative")
_MAX_COMMITS_NAMED = 10
_MAX_COMMITS_COUNTED = 1000
_LOCATING_VARIABLE = re.compile(r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|CONFIG\w*|\w+_PATHSPECS)")
_LOCATING_OPTIONS = ("--git-dir", "--work-tree", "--namespace", "--bare", "--literal-pathspecs", "--icase-pathspecs")
_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_REMOTE_URL = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:]+)(?::\d+)?[:/]+(.+?)(?:\.git)?/?")
# git ignores an alias that has the name of one of its commands, so these need no look-up.
_COMMANDS = frozenset(
    """add am annotate apply archive bisect blame branch bundle cat-file check-attr check-ignore check-ref-format
    checkout checkout-index cherry cherry-pick clean clone commit commit-graph commit-tree config count-objects
    credential describe diff diff-files diff-index diff-tree difftool fast-export fast-import fetch fetch-pack
    for-each-ref format-patch fsck gc grep hash-object help index-pack init log ls-files ls-remote ls-tree maintenance
    merge merge-base merge-file merge-tree mktree multi-pack-index mv name-rev notes pack-objects pack-refs patch-id
    prune prune-packed pull push range-diff read-tree rebase receive-pack reflog remote remote-http remote-https repack
    replace rerere reset restore rev-list rev-parse revert rm send-pack shortlog show show-branch show-ref
    sparse-checkout stash status stripspace submodule submodule--helper switch symbolic-ref tag unpack-objects
    update-index update-ref upload-archive upload-pack var verify-commit verify-tag version
    worktree write-tree""".split()  # noqa: SIM905
)


class Repository:
    """Each question gives None where git fails, or where the repository is out of sight."""

    def __init__(self, call: Invocation, options: Sequence[str] = (), top: str | None = None) -> None:
        self.call = call
        self.options = options
        if top:
            self.top = top

    def ask(self, *arguments: str) -> str | None:
        cwd = self.call.path(".")
        words = ["--no-optional-locks", *self.options, *arguments]
        if cwd is None or any(VAGUE in word or "\0" in word for word in words):
            return None
        locating = {name: value for name, value in self.call.environment.items() if _LOCATING_VARIABLE.fullmatch(name)}
        output = self.call.world.git(words, cwd, {**locating, "LC_ALL": "C"})
        return None if output is None else os.fsdecode(output)

    def line(self, *arguments: str) -> str:
        return (self.ask(*arguments) or "").removesuffix("\n")

    @functools.cached_property
    def top(self) -> str:
        """The work tree's real path, or nothing."""
        top = self.line("rev-parse", "--show-toplevel")
        return top and os.path.realpath(top)

    def is_absent(self) -> bool:
        """Whether the folder is plainly in no repository, so that git will only complain."""
        cwd = self.call.path(".")
        is_named = "GIT_DIR" in self.call.environment or any(word.startswith("--git-dir") for word in self.options)
        if cwd is None or is_named or not os.path.isdir(cwd):
            return False
        return work_tree_around(cwd) is None

    def paths(self, *arguments: str) -> list[str] | None:
        """Real paths from a command that lists names from the top of the work tree, each ended by NUL."""
        output = self.ask(*arguments) if self.top else None
        return None if output is None else [os.path.join(self.top, name) for name in output.split("\0") if name]

    def differing(self, *compared: str) -> set[str] | None:
        """The files that `git diff` would show."""
        paths = self.paths("diff", *NAMES_ONLY, *compared, "--")
        return None if paths is None else set(paths)

    def commit(self, revision: str) -> str:
        return self.line("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def edits(self, pathspecs: Sequence[str], *, staged: bool, conflicts: bool = True) -> dict[str, str] | None:
        """Tracked files whose contents are not in the index or, with `staged`, not in HEAD."""
        options = ("--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
        output = self.ask("status", *options, "--", *pathspecs) if self.top else None
        if output is None:
            return None
        edits = {}
        for record in filter(None, output.split("\0")):
            code, path = record[:2], os.path.join(self.top, record[3:])
            if code in _UNMERGED:
                edits.update({path: "in conflict"} if conflicts else {})
            elif code[1] in "MTA":
                edits[path] = "modified"
            elif staged and code[0] in "MTA":
                edits[path] = "staged"
        return edits

    def commit_lines(self, fate: str, *revisions: str) -> list[str] | None:
        """Lines for a card about the commits in a range."""
        options = (f"--max-count={_MAX_COMMITS_COUNTED}", "--no-show-signature", "--format=%h %s")
        output = self.ask("log", *options, *revisions, "--")
        if not output:
            return None if output is None else []
        commits = output.removesuffix("\n").split("\n")
        count = "at least " * (len(commits) == _MAX_COMMITS_COUNTED) + counted(len(commits), "commit")
        return [f"{count} {fate}", *(commit[:120] for commit in commits[:_MAX_COMMITS_NAMED])]


def resolve(call: Invocation) -> tuple[Repository, str, list[str]]:
    """The repository, subcommand and arguments of a git command, with aliases expanded. A shell alias keeps its `!`."""
    options: list[str] = []
    while True:
        own = split_git(call.argv)
        for option in own.options:
            if option.name == "-C":
                call = call.inside(option.value or "")
            elif option.name == "-c" and VAGUE not in (option.value or ""):
                options += ["-c", option.value or ""]
            elif option.name in _LOCATING_OPTIONS:
                options.append(option.name if option.value is None else f"{option.name}={option.value}")
        repository = Repository(call, options)
        name, *rest = [""] if own.has("--help", "--version", "-h") else own.operands or [""]
        alias = "" if not name or name in _COMMANDS else _alias(repository, own, name)
        if not alias or alias.startswith("!"):
            return repository, alias or name, rest
        try:
            call = call.child(["git", *shlex.split(alias), *rest])
        except ValueError:  # git refuses an unclosed quote too.
            return repository, "", []


def _alias(repository: Repository, own: Arguments, name: str) -> str:
    settings = [setting.partition("=") for setting in own.values("-c")]
    for key, _, variable in (setting.partition("=") for setting in own.values("--config-env")):
        settings.append((key, "=", repository.call.environment.get(variable, "")))
    given = [value for key, _, value in settings if key.lower() == f"alias.{name}".lower()]
    return given[-1] if given else repository.line("config", "--get", f"alias.{name}")


def remote_name(url: str) -> str:
    """`host/owner/name` for any spelling of a remote's address, without its password."""
    parts = None if url.startswith(("/", ".", "file:")) else _REMOTE_URL.fullmatch(url)
    return f"{parts[1].lower()}/{parts[2]}" if parts else url


def forge_repository(call: Invocation, arguments: Arguments) -> str:
    """The repository that gh or glab would act on, as `host/owner/name`. Nothing where it has a choice."""
    is_gitlab = call.argv[0].endswith("glab")
    host = call.environment.get("GITLAB_HOST" if is_gitlab else "GH_HOST", "gitlab.com" if is_gitlab else "github.com")
    for word in arguments.operands:
        if link := re.match(r"https?://(.+?)(/-)?/(issues|pull|merge_requests)/\d", word):
            return link[1]
    if named := arguments.value("--repo") or call.environment.get("GH_REPO", ""):
        return remote_name(named) if "." in plain(named).partition("/")[0] or ":" in named else f"{host}/{named}"
    listed = Repository(call).line("config", "--get-regexp", r"^remote\..*\.url$")
    remotes = {remote_name(line.partition(" ")[2]) for line in listed.splitlines()}
    return remotes.pop() if len(remotes) == 1 else ""
