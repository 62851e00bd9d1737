"""git commands that can't be taken back, and what each would lose."""

import codecs
import os
import shlex
from collections.abc import Callable, Iterator

from ...syntax.git_argv import git_arguments
from ..files import deleting
from ..invocation import Invocation
from ..launchers import line_calls
from ..loss import LossScan, zone_of
from ..matching import addresses
from ..model import Finding
from ..rules import ProgramRules, shipped_rule
from . import branches, stashes
from .checkout import checkout_paths, pathspecs
from .command import UNREACHABLE, GitCommand
from .repository import Repository, remote_name, resolve

_AT_ONCE = ("now", "all", "0")
_MAX_BRANCHES_SHOWN = 5
_MERGED_IN = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
# Steps that `git stash`, `git merge` and `git worktree add` run themselves, once the work is safe.
_OWN_STEPS = {
    "reset": {"--no-recurse-submodules", "--merge"},
    "clean": {":/"},
    "checkout": {"--no-overlay"},
    "read-tree": {"--reset"},
}


def git(call: Invocation, entry: ProgramRules) -> Iterator[Finding | Invocation]:
    repository, name, words = resolve(call)
    if name.startswith("!"):
        yield from _shell_line(repository.call.inside(repository.top), f"{name[1:]} {shlex.join(words)}")
    elif name in _JUDGES and not _is_own_step(call, name, words):
        arguments = git_arguments(name, words)
        if not arguments.has("--help", "--dry-run"):
            yield from _JUDGES[name](GitCommand(repository, name, words, arguments))


def _is_own_step(call: Invocation, name: str, words: list[str]) -> bool:
    """git starts itself by its full path in its own folder, which a shell or a hook does not."""
    is_from_git = call.argv[0] == f"{call.environment.get('GIT_EXEC_PATH')}/git"
    return is_from_git and not _OWN_STEPS.get(name, set()).isdisjoint(words)


def _shell_line(call: Invocation, line: str) -> list[Invocation]:
    return line_calls(call, line) if call.foreseen else []


def _push(command: GitCommand) -> Iterator[Finding]:
    arguments, repository = command.arguments, command.repository
    remote, *refspecs = arguments.operands or [arguments.value("--repo")]
    names_what = refspecs or arguments.has("--all", "--tags")
    is_mirror, stored = (False, []) if names_what else _stored_push_settings(repository, remote)
    refspecs = refspecs or stored
    flags = [flag for flag in ("--force", "--force-with-lease", "--mirror") if arguments.has(flag)]
    is_forced = bool(flags) or is_mirror
    deleted = [spec for spec in refspecs if arguments.has("--delete") or (spec.lstrip("+")[:1] == ":" and spec[1:])]
    forced = [spec for spec in refspecs if spec not in deleted and (is_forced or spec.startswith("+"))]
    if not (deleted or forced or is_forced or arguments.has("--prune")):
        return
    current = repository.line("symbolic-ref", "--quiet", "--short", "HEAD")
    remote = remote or _usual_remote(repository)
    url = repository.line("remote", "get-url", "--push", "--", remote) or remote
    local = None if ":" in url.removeprefix("file:") else command.call.path(url.removeprefix("file://"))
    if local and os.path.isdir(local) and zone_of(command.world, local) == "scratch":
        return
    is_sweeping = is_mirror or arguments.has("--mirror", "--all", "--prune", "--tags")
    names, loss = [], []
    for spec in [*deleted, *forced] or ([] if is_sweeping else ["HEAD"]):
        source, _, branch = spec.lstrip("+").partition(":")
        branch = (branch or source).removeprefix("refs/heads/")
        names.append(current or branch if branch == "HEAD" else branch)
        if len(names) <= _MAX_BRANCHES_SHOWN:
            theirs = f"{remote}/{names[-1]}"
            kept = [f"--exclude={theirs}", "--remotes"] if spec in deleted else [repository.commit(source) or "HEAD"]
            lines = repository.commit_lines(f"would be gone from {theirs}", f"refs/remotes/{theirs}", "--not", *kept)
            loss += lines or []
    has_a_place = url != remote or ":" in url
    target = f"{', '.join(names) or 'every branch'} on {remote_name(url)}"
    yield shipped_rule("git", "git-delete-remote" if deleted or arguments.has("--prune") else "git-force-push").finding(
        target,
        place=(target if ":" in url else f"{target} of {repository.top}") if has_a_place else "",
        loss=tuple(loss),
        highlight=("push", *arguments.words(*flags, "--delete", "--prune"), *(s for s in refspecs if s[:1] in "+:")),
    )


def _usual_remote(repository: Repository) -> str:
    branch = f"branch.{repository.line('symbolic-ref', '--quiet', '--short', 'HEAD')}"
    keys = (f"{branch}.pushremote", "remote.pushdefault", f"{branch}.remote")
    return next(filter(None, (repository.line("config", "--get", key) for key in keys)), "origin")


def _stored_push_settings(repository: Repository, remote: str | None) -> tuple[bool, list[str]]:
    """Whether the remote is a mirror, as after `git clone --mirror`, and its refspecs for a push that names none."""
    if repository.ask("config", "--get-regexp", r"^remote\..*\.(mirror|push)$") is None:
        given = [option.lower() for option in repository.options if option.lower().startswith("remote.")]
        return any(".push=+" in each or each.endswith(".mirror=true") for each in given), []  # git is out of reach.
    section = f"remote.{remote or _usual_remote(repository)}"
    is_mirror = repository.line("config", "--bool", f"{section}.mirror") == "true"
    return is_mirror, repository.line("config", "--get-all", f"{section}.push").split()


def _reset(command: GitCommand) -> Iterator[Finding]:
    modes = command.arguments.given("--hard", "--soft", "--mixed", "--merge", "--keep")
    if modes and modes[-1].name == "--merge":
        yield from _leaving_a_merge(command, modes[-1].word)
    if not modes or modes[-1].name != "--hard" or command.is_throwaway():
        return
    repository = command.repository
    goal = repository.commit((command.arguments.operands or ["HEAD"])[0])
    edits = command.overwritten([], goal, staged=True)
    commits: list[str] | None = None if command.call.foreseen else []  # The line may yet fetch its goal.
    if goal:
        current = repository.line("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD"
        others = (f"--exclude={current}", "--branches", "--tags", "--remotes")
        commits = repository.commit_lines(UNREACHABLE, "HEAD", "--not", goal, *others)
    if commits != [] or (edits != {} and not command.is_putting_work_aside()):
        loss = command.loss(edits, commits) if edits or commits else None
        yield from command.finding("git-reset-hard", loss, modes[-1].word)


def _abort(command: GitCommand) -> Iterator[Finding]:
    if command.arguments.has("--abort", "--skip"):
        yield from _leaving_a_merge(command, *command.arguments.words("--abort", "--skip"))


def _leaving_a_merge(command: GitCommand, *highlight: str) -> Iterator[Finding]:
    """What git merged by itself can be merged again, and either side can be taken again. Hand work can't."""
    repository = command.repository
    edits = repository.edits([], staged=True)
    if edits and command.name != "rebase":  # The others keep edits that were never staged.
        staged = repository.differing("--cached", "HEAD") or set()
        edits = {path: state for path, state in edits.items() if path in staged}
    sides = [side for side in _MERGED_IN if repository.commit(side)] if edits else []
    for version in ["HEAD", "AUTO_MERGE", *sides] if sides else ():
        if edits and (differing := repository.differing(version)) is not None:
            edits = {path: "resolved" for path in edits if path in differing}
    if edits != {} and (sides or command.name == "reset" or edits is None):
        yield from command.finding("git-abort", None if edits is None else command.loss(edits), *highlight)


def _clean(command: GitCommand) -> Iterator[Finding]:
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
    scan = LossScan(command.call)
    for line in listed.splitlines():
        name = line.removeprefix("Would remove ")
        if name != line:
            name = os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name.startswith('"') else name
            path = command.call.entry(name.rstrip("/")) or ""
            scan.add_tree(path)
    for loss in (scan.outside, scan.work):
        if loss.files or loss.is_partial:
            yield from command.finding("git-clean", loss, *highlight)


def _checkout(command: GitCommand) -> Iterator[Finding]:
    yield from branches.recreated(command, "-B")
    source, specs = checkout_paths(command.repository, command.arguments)
    if specs:
        yield from command.discarding(specs, *specs, staged=bool(source), source=source)
    else:
        yield from command.switching(source)


def _switch(command: GitCommand) -> Iterator[Finding]:
    yield from branches.recreated(command, "--force-create")
    yield from command.switching("".join(command.arguments.operands[:1]))


def _restore(command: GitCommand) -> Iterator[Finding]:
    arguments = command.arguments
    specs = pathspecs(command.call, arguments, arguments.operands)
    if specs and (arguments.has("--worktree") or not arguments.has("--staged")):
        source = arguments.value("--source") or "HEAD" * arguments.has("--staged")
        yield from command.discarding(specs, *specs, staged=arguments.has("--staged"), source=source)


def _forced_on_paths(command: GitCommand) -> Iterator[Finding]:
    """`rm` and `checkout-index`, which refuse to touch edits unless forced."""
    arguments = command.arguments
    specs = ["."] if arguments.has("--all", "--stdin") else pathspecs(command.call, arguments, arguments.operands)
    if specs and arguments.has("--force") and not arguments.given("--cached", "--prefix", "--temp"):
        yield from command.discarding(specs, *arguments.words("--force"), staged=command.name == "rm")


def _read_tree(command: GitCommand) -> Iterator[Finding]:
    if command.arguments.has("--reset") and command.arguments.has("-u"):
        yield from command.discarding([], "--reset", "-u", staged=True, source="".join(command.arguments.operands[-1:]))


def _worktree(command: GitCommand) -> Iterator[Finding]:
    verb, *folders = command.arguments.operands or [""]
    if verb == "remove" and command.arguments.has("--force"):
        yield from _removing_checkouts(command, folders)


def _submodule(command: GitCommand) -> Iterator[Finding | Invocation]:
    verb, *rest = command.arguments.operands or [""]
    if verb == "deinit" and command.arguments.has("--force"):
        listed = command.repository.line("submodule", "status", "--", *pathspecs(command.call, command.arguments, rest))
        yield from _removing_checkouts(command, [line[1:].split(" ")[1] for line in listed.splitlines()])
    elif verb == "foreach" and rest:
        line = command.words[command.words.index(rest[0]) :]
        yield from _shell_line(command.call, line[0] if len(line) == 1 else shlex.join(line))


def _removing_checkouts(command: GitCommand, folders: list[str]) -> Iterator[Finding]:
    return deleting(command.call, folders, command.arguments.words("--force"), recursive=True, loses_work=True)


def _expire(command: GitCommand) -> Iterator[Finding]:
    """`gc --prune=now` starts `prune`, so they share a target."""
    arguments = command.arguments
    ages = arguments.values("--prune", "--expire", "--expire-unreachable")
    if any(age in _AT_ONCE for age in ages) or (command.name == "prune" and not ages):
        what = "the reflog" if command.name == "reflog" else "unreachable commits"
        yield from command.finding("git-expire", command.loss(), *command.words, target=what)


def _filter_repo(command: GitCommand) -> Iterator[Finding]:
    if not command.arguments.has("--analyze", "--version"):
        yield from command.finding("git-filter-repo", command.loss(), target="the repository's history")


def _send_email(command: GitCommand) -> Iterator[Finding]:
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


_JUDGES: dict[str, Callable[[GitCommand], Iterator[Finding | Invocation]]] = {
    "branch": branches.branch,
    "checkout": _checkout,
    "checkout-index": _forced_on_paths,
    "cherry-pick": _abort,
    "clean": _clean,
    "filter-repo": _filter_repo,
    "gc": _expire,
    "merge": _abort,
    "prune": _expire,
    "push": _push,
    "read-tree": _read_tree,
    "rebase": _abort,
    "reflog": _expire,
    "reset": _reset,
    "restore": _restore,
    "revert": _abort,
    "rm": _forced_on_paths,
    "send-email": _send_email,
    "stash": stashes.stash,
    "submodule": _submodule,
    "switch": _switch,
    "update-ref": branches.update_ref,
    "worktree": _worktree,
}
