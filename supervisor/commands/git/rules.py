"""git commands that can't be taken back, and what each would lose."""

import codecs
import os
import shlex
from collections.abc import Callable, Iterator

from ...policy.model import Kind
from ...syntax.getopt import Arguments
from ...syntax.git_argv import git_arguments
from ..files import deleting
from ..invocation import VAGUE, Invocation
from ..launchers import line_calls
from ..loss import Loss, LossScan, zone_of
from ..matching import addresses
from ..model import Finding
from ..rules import ProgramRules, shipped_rule
from .checkout import checkout_paths, commit_to_check_out, pathspecs
from .in_the_way import untracked_in_the_way
from .repository import Repository, remote_name, resolve

_UNREACHABLE = "would become unreachable"
_AT_ONCE = ("now", "all", "0")
_MAX_BRANCHES_SHOWN = 5
# Steps that `git stash`, `git merge` and `git worktree add` run themselves, once the work is safe.
_OWN_STEPS = {"reset": "--no-recurse-submodules", "clean": ":/", "checkout": "--no-overlay", "read-tree": "--reset"}


def git(call: Invocation, entry: ProgramRules) -> Iterator[Finding | Invocation]:
    repository, name, words = resolve(call)
    if name.startswith("!"):
        yield from _shell_line(repository.call.inside(repository.top), f"{name[1:]} {shlex.join(words)}")
    elif name in _JUDGES and not _is_own_step(call, name, words):
        arguments = git_arguments(name, words)
        if not arguments.has("--help", "--dry-run"):
            yield from _JUDGES[name](_Command(repository, name, words, arguments))


def _is_own_step(call: Invocation, name: str, words: list[str]) -> bool:
    """git starts itself by its full path in its own folder, which a shell or a hook does not."""
    return call.argv[0] == f"{call.environment.get('GIT_EXEC_PATH')}/git" and _OWN_STEPS.get(name) in words


def _shell_line(call: Invocation, line: str) -> list[Invocation]:
    return line_calls(call, line) if call.foreseen else []


class _Command:
    def __init__(self, repository: Repository, name: str, words: list[str], arguments: Arguments) -> None:
        self.repository, self.name, self.words, self.arguments = repository, name, words, arguments
        self.call, self.world = repository.call, repository.call.world
        self.text = shlex.join(["git", name, *words])

    def is_throwaway(self) -> bool:
        """Package managers and test suites reset and clean their own clones."""
        top = self.repository.top
        is_own = bool(top) and (zone_of(self.world, top) in ("scratch", "rebuildable") or self.world.made(top))
        return is_own or self.call.disposable

    def finding(self, rule_id: str, loss: Loss | None, *highlight: str, target: str = "") -> Iterator[Finding]:
        """`loss` is None where git could not tell."""
        if self.is_throwaway() or (loss is None and self.repository.is_absent()):
            return
        top, files = self.repository.top, tuple(loss.files if loss else ())
        finding = shipped_rule("git", rule_id).finding(
            files[0] if files else target or self.text,
            place=top,
            deletes=files,
            loss=loss.lines() if loss else ("git could not say what would be lost",),
            highlight=(self.name, *highlight),
        )
        where = top or self.call.path(".")
        is_outside = where is None or zone_of(self.world, where) == "outside"
        yield finding._replace(kind=Kind.STOP_LINE) if is_outside else finding

    def loss(self, files: dict[str, str] | None = None, notes: list[str] | None = None) -> Loss:
        loss = Loss(self.world)
        for path, state in (files or {}).items():
            loss.add(path, state)
        loss.notes = notes or []
        return loss

    def overwritten(self, specs: list[str], source: str, staged: bool) -> dict[str, str] | None:
        """The work that writing these paths from `source`, or else from the index, would lose."""
        resolves = self.arguments.given("--ours", "--theirs", "--merge", "--conflict")
        edits = self.repository.edits(specs, staged=staged, conflicts=not resolves)
        return edits if edits is None or not source else edits | untracked_in_the_way(self.repository, source, specs)

    def discarding(self, specs: list[str], *highlight: str, staged: bool, source: str = "") -> Iterator[Finding]:
        if (files := self.overwritten(specs, source, staged)) != {}:
            yield from self.finding("git-discard", None if files is None else self.loss(files), *highlight)

    def switching(self, goal: str) -> Iterator[Finding]:
        if self.arguments.has("--force"):
            commit = commit_to_check_out(self.repository, goal)
            yield from self.discarding([], *self.arguments.words("--force"), staged=True, source=commit)
        elif goal and "--no-overwrite-ignore" not in self.words:
            commit = commit_to_check_out(self.repository, goal)
            if commit and (files := untracked_in_the_way(self.repository, commit, [], is_forced=False)):
                yield from self.finding("git-discard", self.loss(files), goal)


def _push(command: _Command) -> Iterator[Finding]:
    arguments, repository = command.arguments, command.repository
    remote, *refspecs = arguments.operands or [arguments.value("--repo")]
    settings = [setting.lower() for setting in repository.options if setting.lower().startswith("remote.")]
    flags = [flag for flag in ("--force", "--force-with-lease", "--mirror") if arguments.has(flag)]
    is_forced = bool(flags) or any(".push=+" in setting or setting.endswith(".mirror=true") for setting in settings)
    deleted = [spec for spec in refspecs if arguments.has("--delete") or (spec.lstrip("+")[:1] == ":" and spec[1:])]
    forced = [spec for spec in refspecs if spec not in deleted and (is_forced or spec.startswith("+"))]
    if not (deleted or forced or is_forced or arguments.has("--prune")):
        return
    current = repository.line("symbolic-ref", "--quiet", "--short", "HEAD")
    remote = remote or repository.line("config", "--get", f"branch.{current}.remote") or "origin"
    url = repository.line("remote", "get-url", "--push", "--", remote) or remote
    local = None if ":" in url.removeprefix("file:") else command.call.path(url.removeprefix("file://"))
    if local and os.path.isdir(local) and zone_of(command.world, local) == "scratch":
        return
    is_sweeping = arguments.has("--mirror", "--all", "--prune", "--tags")
    branches, loss = [], []
    for spec in [*deleted, *forced] or ([] if is_sweeping else ["HEAD"]):
        source, _, branch = spec.lstrip("+").partition(":")
        branch = (branch or source).removeprefix("refs/heads/")
        branches.append(current or branch if branch == "HEAD" else branch)
        if len(branches) <= _MAX_BRANCHES_SHOWN:
            theirs = f"{remote}/{branches[-1]}"
            kept = [f"--exclude={theirs}", "--remotes"] if spec in deleted else [repository.commit(source) or "HEAD"]
            loss += (
                repository.commit_lines(f"would be gone from {theirs}", f"refs/remotes/{theirs}", "--not", *kept) or []
            )
    is_placed = url != remote or ":" in url
    target = f"{', '.join(branches) or 'every branch'} on {remote_name(url)}"
    yield shipped_rule("git", "git-delete-remote" if deleted or arguments.has("--prune") else "git-force-push").finding(
        target,
        place=(target if ":" in url else f"{target} of {repository.top}") if is_placed else "",
        loss=tuple(loss),
        highlight=("push", *arguments.words(*flags, "--delete", "--prune"), *(s for s in refspecs if s[:1] in "+:")),
    )


def _reset(command: _Command) -> Iterator[Finding]:
    modes = command.arguments.given("--hard", "--soft", "--mixed", "--merge", "--keep")
    if not modes or modes[-1].name != "--hard" or command.is_throwaway():
        return
    repository = command.repository
    goal = repository.commit((command.arguments.operands or ["HEAD"])[0])
    edits = command.overwritten([], goal, staged=True)
    commits = None
    if goal:
        current = repository.line("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD"
        others = (f"--exclude={current}", "--branches", "--tags", "--remotes")
        commits = repository.commit_lines(_UNREACHABLE, "HEAD", "--not", goal, *others)
    notes = commits or ([] if edits else ["no uncommitted changes or unshared commits were found"])
    yield from command.finding("git-reset-hard", None if edits is None else command.loss(edits, notes), modes[-1].word)


def _clean(command: _Command) -> Iterator[Finding]:
    arguments, repository = command.arguments, command.repository
    is_forced = arguments.has("--force", "--interactive")
    if not is_forced and repository.line("config", "--type=bool", "clean.requireForce") != "false":
        return
    flags = [option.name for option in arguments.given("-d", "-x", "-X", "--force")]
    flags += [f"--exclude={pattern}" for pattern in arguments.values("--exclude")]
    listed = repository.ask("clean", "--dry-run", *flags, "--", *pathspecs(command.call, arguments, arguments.operands))
    highlight = arguments.words("--force", "-d", "-x", "-X")
    if listed is None:
        yield from command.finding("git-clean", None, *highlight)
        return
    survey = LossScan(command.call)
    for line in listed.splitlines():
        name = line.removeprefix("Would remove ")
        if name != line:
            name = os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name.startswith('"') else name
            path = command.call.entry(name.rstrip("/")) or ""
            (survey.loses_outside if command.world.zone(path) == "outside" else survey.loses_work)(path, True)
    for loss in (survey.outside, survey.work):
        if loss.files or loss.is_partial:
            yield from command.finding("git-clean", loss, *highlight)


def _checkout(command: _Command) -> Iterator[Finding]:
    source, specs = checkout_paths(command.repository, command.arguments)
    if specs:
        yield from command.discarding(specs, *specs, staged=bool(source), source=source)
    else:
        yield from command.switching(source)


def _switch(command: _Command) -> Iterator[Finding]:
    return command.switching("".join(command.arguments.operands[:1]))


def _restore(command: _Command) -> Iterator[Finding]:
    arguments = command.arguments
    specs = pathspecs(command.call, arguments, arguments.operands)
    if specs and (arguments.has("--worktree") or not arguments.has("--staged")):
        source = arguments.value("--source") or "HEAD" * arguments.has("--staged")
        yield from command.discarding(specs, *specs, staged=arguments.has("--staged"), source=source)


def _forced_on_paths(command: _Command) -> Iterator[Finding]:
    """`rm` and `checkout-index`, which refuse to touch edits unless forced."""
    arguments = command.arguments
    specs = ["."] if arguments.has("--all", "--stdin") else pathspecs(command.call, arguments, arguments.operands)
    if specs and arguments.has("--force") and not arguments.given("--cached", "--prefix", "--temp"):
        yield from command.discarding(specs, *arguments.words("--force"), staged=command.name == "rm")


def _read_tree(command: _Command) -> Iterator[Finding]:
    if command.arguments.has("--reset") and command.arguments.has("-u"):
        yield from command.discarding([], "--reset", "-u", staged=True, source="".join(command.arguments.operands[-1:]))


def _stash(command: _Command) -> Iterator[Finding]:
    verb, *chosen = command.arguments.operands or [""]
    if verb in ("drop", "clear"):
        wanted = "".join(chosen[:1]) or "0"
        wanted = f"stash@{{{wanted}}}" if wanted.isdigit() else wanted
        stashes = command.repository.line("stash", "list", "--format=%gd: %gs").splitlines()
        notes = [stash for stash in stashes if verb == "clear" or stash.startswith(f"{wanted}:")]
        notes += command.repository.line("stash", "show", "--stat", "--include-untracked", wanted).splitlines()[-20:]
        target = "every stash" if verb == "clear" else wanted
        yield from command.finding("git-stash-drop", command.loss(notes=notes[:40]), verb, target=target)


def _branch(command: _Command) -> Iterator[Finding]:
    arguments = command.arguments
    is_forced = arguments.has("-D") or (arguments.has("--delete") and arguments.has("--force"))
    if is_forced and not arguments.has("--remotes"):
        yield from _deleting_branches(command, arguments.operands, *arguments.words("-D", "--delete", "--force"))


def _update_ref(command: _Command) -> Iterator[Finding]:
    reference = "".join(command.arguments.operands[:1])
    if command.arguments.has("-d") and reference.startswith("refs/heads/"):
        yield from _deleting_branches(command, [reference.removeprefix("refs/heads/")], "-d")


def _deleting_branches(command: _Command, branches: list[str], *highlight: str) -> Iterator[Finding]:
    repository = command.repository
    existing = repository.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    commits = None
    if existing is not None and not any(VAGUE in branch for branch in branches):
        named = [repository.line("rev-parse", "--abbrev-ref", name) if "@{" in name else name for name in branches]
        branches = [branch for branch in named if branch in existing.split("\n")]
        others = [*(f"--exclude={branch}" for branch in branches), "--branches", "--tags", "--remotes"]
        tips = [f"refs/heads/{branch}" for branch in branches]
        commits = repository.commit_lines(_UNREACHABLE, *tips, "--not", *others) if branches else []
    if commits != []:
        loss = None if commits is None else command.loss(notes=commits)
        yield from command.finding("git-delete-branch", loss, *highlight, target=f"branch {', '.join(branches)}")


def _worktree(command: _Command) -> Iterator[Finding]:
    verb, *folders = command.arguments.operands or [""]
    if verb == "remove" and command.arguments.has("--force"):
        yield from _removing_checkouts(command, folders)


def _submodule(command: _Command) -> Iterator[Finding | Invocation]:
    verb, *rest = command.arguments.operands or [""]
    if verb == "deinit" and command.arguments.has("--force"):
        listed = command.repository.line("submodule", "status", "--", *pathspecs(command.call, command.arguments, rest))
        yield from _removing_checkouts(command, [line[1:].split(" ")[1] for line in listed.splitlines()])
    elif verb == "foreach" and rest:
        line = command.words[command.words.index(rest[0]) :]
        yield from _shell_line(command.call, line[0] if len(line) == 1 else shlex.join(line))


def _removing_checkouts(command: _Command, folders: list[str]) -> Iterator[Finding]:
    return deleting(command.call, folders, command.arguments.words("--force"), recursive=True, loses_work=True)


def _expire(command: _Command) -> Iterator[Finding]:
    """`gc --prune=now` starts `prune`, so they share a target."""
    arguments = command.arguments
    ages = arguments.values("--prune", "--expire", "--expire-unreachable")
    if any(age in _AT_ONCE for age in ages) or (command.name == "prune" and not ages):
        what = "the reflog" if command.name == "reflog" else "unreachable commits"
        yield from command.finding("git-expire", command.loss(), *command.words, target=what)


def _filter_repo(command: _Command) -> Iterator[Finding]:
    if not command.arguments.has("--analyze", "--version"):
        yield from command.finding("git-filter-repo", command.loss(), target="the repository's history")


def _send_email(command: _Command) -> Iterator[Finding]:
    arguments = command.arguments
    recipients = addresses(arguments.values("--to", "--cc", "--bcc"))
    yield shipped_rule("git", "git-send-email").finding(
        ", ".join(recipients) or command.text,
        place=", ".join(recipients),
        highlight=("send-email",),
        recipients=recipients,
        text=arguments.value("--subject"),
        is_reply=bool(arguments.value("--in-reply-to")),
    )


_JUDGES: dict[str, Callable[[_Command], Iterator[Finding | Invocation]]] = {
    "branch": _branch,
    "checkout": _checkout,
    "checkout-index": _forced_on_paths,
    "clean": _clean,
    "filter-repo": _filter_repo,
    "gc": _expire,
    "prune": _expire,
    "push": _push,
    "read-tree": _read_tree,
    "reflog": _expire,
    "reset": _reset,
    "restore": _restore,
    "rm": _forced_on_paths,
    "send-email": _send_email,
    "stash": _stash,
    "submodule": _submodule,
    "switch": _switch,
    "update-ref": _update_ref,
    "worktree": _worktree,
}
