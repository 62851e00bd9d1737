"""Which files of the work tree a git command would write or remove, now or at the next checkout."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from ...syntax.getopt import Arguments
from ...syntax.git_argv import git_arguments
from ..invocation import VAGUE, Invocation, Unreadable
from ..model import WorkspaceView
from .repository import NAMES_ONLY, Repository, resolve

_MAX_PATHSPEC_BYTES = 64 << 10
_MAX_PATCH_BYTES = 16 << 20


def checkout_changes(
    argv: Sequence[str],
    cwd: str,
    environment: Mapping[str, str],
    world: WorkspaceView,
    peek_stdin: Callable[[], str] = str,
) -> list[str]:
    """Real paths, sorted. `git pull` gives none: the merge or rebase that it starts, after fetching, does."""
    try:
        repository, name, words = resolve(Invocation(argv, cwd, environment, world, peek_stdin=peek_stdin))
    except Unreadable:
        return []  # judge_exec asks about such a command.
    if name not in _CHANGES:
        return []
    arguments = git_arguments(name, words)
    return [] if arguments.has("--help", "--quit") else sorted(set(_CHANGES[name](repository, arguments)))


def pathspecs(call: Invocation, arguments: Arguments, words: list[str]) -> list[str]:
    """The paths that a command is limited to. Where they are unknown, the whole tree."""
    if file := arguments.value("--pathspec-from-file"):
        listed = call.read(file, _MAX_PATHSPEC_BYTES)
        is_whole = listed is not None and len(listed) < _MAX_PATHSPEC_BYTES
        words = list(filter(None, re.split(r"\r?\n|\0", listed or ""))) if is_whole else [VAGUE]
    return [":/"] if any(VAGUE in word for word in words) else words


def checkout_paths(repository: Repository, arguments: Arguments) -> tuple[str, list[str]]:
    """The revision and paths of a `git checkout`. There are no paths where it switches branches."""
    call, operands = repository.call, arguments.operands
    if arguments.given("-b", "-B", "--orphan", "--detach", "--track"):
        return "".join(operands[:1]), []
    if arguments.dashes is not None or arguments.given("--pathspec-from-file"):
        count = 1 if arguments.dashes is None else arguments.dashes
    elif not operands:
        return "", ["."] if arguments.has("--patch") else []
    elif len(operands) == 1 and not _may_be_path(call, operands[0]):
        count = 1
    else:
        count = 1 if repository.commit(operands[0]) else 0
    return "".join(operands[:count]), pathspecs(call, arguments, operands[count:])


def _may_be_path(call: Invocation, word: str) -> bool:
    return word.startswith((":", ".")) or bool(set(word) & set("*?[")) or os.path.lexists(call.entry(word) or "")


def _diff(repository: Repository, *revisions: str, specs: Sequence[str] = ()) -> list[str]:
    return repository.paths("diff", *NAMES_ONLY, "--end-of-options", *revisions, "--", *specs) or []


def _touched(repository: Repository, *revisions: str) -> list[str]:
    """Files that any of these commits, or ranges of them, changes."""
    options = ("--no-walk", "--format=", "--diff-merges=first-parent", "--no-show-signature")
    return repository.paths("log", *NAMES_ONLY, *options, "--end-of-options", *revisions, "--") or []


def _revision(word: str) -> str:
    return "@{-1}" if word == "-" else word


def commit_to_check_out(repository: Repository, goal: str) -> str:
    # git makes a local branch from a remote one of the same name.
    guess = ("for-each-ref", "--count=1", "--format=%(objectname)", f"refs/remotes/*/{goal}")
    return repository.commit(_revision(goal) or "HEAD") or repository.line(*guess)


def _moving_to(repository: Repository, goal: str, forced: bool) -> list[str]:
    if not (goal or forced) or not (commit := commit_to_check_out(repository, goal)):
        return []
    if not repository.commit("HEAD"):
        return repository.paths("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit) or []
    return _diff(repository, commit) if forced else _diff(repository, "HEAD", commit)


def _checkout(repository: Repository, arguments: Arguments) -> list[str]:
    source, specs = checkout_paths(repository, arguments)
    if specs:
        return _diff(repository, *[source] * bool(source), specs=specs)
    return _moving_to(repository, source, arguments.has("--force"))


def _switch(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.given("--orphan"):
        return repository.paths("ls-files", "-z", "--full-name", ":/") or []
    return _moving_to(repository, "".join(arguments.operands[:1]), arguments.has("--force"))


def _restore(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.has("--staged") and not arguments.has("--worktree"):
        return []
    source = arguments.value("--source") or "HEAD" * arguments.has("--staged")
    specs = pathspecs(repository.call, arguments, arguments.operands)
    return _diff(repository, *[source] * bool(source), specs=specs)


def _reset(repository: Repository, arguments: Arguments) -> list[str]:
    if not arguments.has("--hard", "--merge", "--keep"):
        return []
    return _moving_to(repository, "".join(arguments.operands[:1]), not arguments.has("--keep"))


def _merge(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.has("--abort", "--continue"):
        return _diff(repository, "HEAD") if arguments.has("--abort") else []
    changes = []
    for other in map(_revision, arguments.operands or ["@{upstream}"]):
        is_related = repository.line("merge-base", "--end-of-options", "HEAD", other)
        changes += _diff(repository, f"HEAD...{other}") if is_related else _moving_to(repository, other, False)
    return changes


def _rebase(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.has("--abort", "--continue", "--skip"):
        return _diff(repository, "ORIG_HEAD")
    if arguments.has("--root"):
        return _moving_to(repository, arguments.value("--onto"), False)
    upstream, branch = [*map(_revision, arguments.operands or ["@{upstream}"]), "HEAD"][:2]
    base = arguments.value("--onto") or upstream
    if branch == "HEAD" and base == upstream and repository.line("rev-list", "-1", f"HEAD..{base}", "--") == "":
        # Nothing is new underneath, so only an interactive or forced rebase replays anything.
        replays = arguments.given("-i", "--interactive", "-f", "--force-rebase", "--no-ff", "--exec")
        return _touched(repository, f"{upstream}..HEAD") if replays else []
    return [*_moving_to(repository, base, False), *_touched(repository, f"{upstream}..{branch}")]


def _pick(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.has("--abort", "--skip"):
        return _diff(repository, "HEAD")
    return _touched(repository, *map(_revision, arguments.operands)) if arguments.operands else []


def _stash(repository: Repository, arguments: Arguments) -> list[str]:
    verb, *rest = ["push", *arguments.operands] if arguments.dashes == 0 else arguments.operands or ["push"]
    if verb in ("pop", "apply", "branch"):
        chosen = rest[1:2] if verb == "branch" else rest[:1]
        return repository.paths("stash", "show", *NAMES_ONLY, "--include-untracked", *chosen) or []
    if verb not in ("push", "save"):
        return []
    specs = pathspecs(repository.call, arguments, rest if verb == "push" else [])
    changes = _diff(repository, "HEAD", specs=specs)
    if arguments.has("--include-untracked", "--all"):
        ignoring = [] if arguments.has("--all") else ["--exclude-standard"]
        listing = ("ls-files", "-z", "--others", "--full-name", *ignoring)
        changes += repository.paths(*listing, "--", *specs or [":/"]) or []
    return changes


def _goes_past_the_work_tree(repository: Repository) -> bool:
    """Then no write of a file is ever seen. git's own steps, as in `add -p` or `filter-branch`, add nothing new."""
    call = repository.call
    return call.argv[0] != f"{call.environment.get('GIT_EXEC_PATH')}/git" and bool(repository.top)


def _staged_from(repository: Repository, pattern: str, files: Sequence[str]) -> list[str]:
    call, files = repository.call, files if _goes_past_the_work_tree(repository) else ()
    texts = (call.peek_stdin() if file == "-" else call.read(file, _MAX_PATCH_BYTES) or "" for file in files)
    return [os.path.join(repository.top, name) for text in texts for name in re.findall(pattern, text)]


def _apply(repository: Repository, arguments: Arguments) -> list[str]:
    is_staged = arguments.has("--cached") and not arguments.has("--check")
    pattern = r'(?m)^(?:\+\+\+ "?\w/|(?:rename|copy) to "?)([^\t\n"]+)'
    return _staged_from(repository, pattern, arguments.operands or ["-"]) if is_staged else []


def _update_index(repository: Repository, arguments: Arguments) -> list[str]:
    if arguments.has("--index-info"):
        return _staged_from(repository, r'\t"?([^\n\0"]+)', ["-"])
    names = [value.split(",", 2)[-1] for value in arguments.values("--cacheinfo")]
    return [os.path.join(repository.top, name) for name in (*names, *arguments.operands) if names and repository.top]


def _commit_tree(repository: Repository, arguments: Arguments) -> list[str]:
    """What is in the tree, and neither in the index nor on disk."""
    if not _goes_past_the_work_tree(repository):
        return []
    tree = ("--diff-filter=MT", "--end-of-options", *arguments.operands[:1])
    unstaged = repository.differing("--cached", "--diff-filter=D", *tree) or set()
    changed = (repository.differing(*tree) or ()) if unstaged else ()
    return [path for path in unstaged if path in changed or not os.path.lexists(path)]


_CHANGES = {
    "apply": _apply,
    "checkout": _checkout,
    "cherry-pick": _pick,
    "commit-tree": _commit_tree,
    "fast-import": lambda repository, _: _staged_from(repository, r'(?m)^M \d+ \S+ "?([^\n"]+)', ["-"]),
    "merge": _merge,
    "rebase": _rebase,
    "reset": _reset,
    "restore": _restore,
    "revert": _pick,
    "stash": _stash,
    "switch": _switch,
    "update-index": _update_index,
}
