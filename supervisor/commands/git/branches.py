"""Deleting or overwriting a branch that holds the only copy of a commit."""

from collections.abc import Iterator

from ..invocation import VAGUE
from ..model import Finding
from .command import UNREACHABLE, GitCommand


def branch(command: GitCommand) -> Iterator[Finding]:
    arguments, names = command.arguments, command.arguments.operands
    if not names or arguments.has("--remotes") or not arguments.has("-D", "-M", "-C", "--force"):
        return
    highlight = arguments.words("-D", "-M", "-C", "--delete", "--force")
    if arguments.has("-D", "--delete"):
        yield from _losing(command, names, None, *highlight)
    elif arguments.has("-M", "-C", "--move", "--copy"):
        yield from _losing(command, names[-1:], names[0] if names[1:] else "HEAD", *highlight)
    else:
        yield from _losing(command, names[:1], (names[1:] or ["HEAD"])[0], *highlight)


def recreated(command: GitCommand, option: str) -> Iterator[Finding]:
    """`checkout -B` and `switch -C`."""
    arguments = command.arguments
    if name := arguments.value(option):
        yield from _losing(command, [name], (arguments.operands or ["HEAD"])[0], *arguments.words(option))


def update_ref(command: GitCommand) -> Iterator[Finding]:
    reference, *rest = command.arguments.operands or [""]
    if reference.startswith("refs/heads/") and (rest or command.arguments.has("-d")):
        goal = None if command.arguments.has("-d") else rest[0]
        yield from _losing(command, [reference.removeprefix("refs/heads/")], goal, *command.arguments.words("-d"))


def _losing(command: GitCommand, names: list[str], goal: str | None, *highlight: str) -> Iterator[Finding]:
    """`goal` is where the branches would point afterwards, if they stay."""
    repository = command.repository
    existing = repository.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    commits = None
    if existing is not None and not any(VAGUE in name for name in names):
        spelled = [repository.line("rev-parse", "--abbrev-ref", name) if "@{" in name else name for name in names]
        names = [name for name in spelled if name in existing.split("\n")]
        kept = [*(f"--exclude={name}" for name in names), "--branches", "--tags", "--remotes"]
        kept += filter(None, [repository.commit(goal)] if goal and names else [])
        tips = [f"refs/heads/{name}" for name in names]
        commits = repository.commit_lines(UNREACHABLE, *tips, "--not", *kept) if names else []
    if commits != []:
        loss = None if commits is None else command.loss(notes=commits)
        rule_id = "git-move-branch" if goal else "git-delete-branch"
        yield from command.finding(rule_id, loss, *highlight, target=f"branch {', '.join(names)}")
