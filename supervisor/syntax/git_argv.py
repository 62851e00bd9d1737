"""How git reads its command line."""

from collections.abc import Sequence

from .getopt import Arguments, parse, syntax

_GLOBAL = syntax("-C= -c= --git-dir= --work-tree= --namespace= --config-env= --super-prefix= --attr-source=")
_PATHSPEC_FILE = "--pathspec-from-file= --pathspec-file-nul"
_STRATEGY = "-s|--strategy= -X|--strategy-option= -S|--gpg-sign=? --abort --continue --skip --quit"
_PICK = f"{_STRATEGY} -m|--mainline= --cleanup= -s|--signoff"
_OPTIONS = {
    "apply": "--cached --check -p= -C= --directory= --exclude= --include= --whitespace=",
    "branch": "-d|--delete -D -f|--force -r|--remotes -m|--move -M -c|--copy -C -t|--track=?"
    " -u|--set-upstream-to= --format= --sort=",
    "checkout": "-b= -B= --orphan= -f|--force -m|--merge -2|--ours -3|--theirs --conflict= -p|--patch -d|--detach"
    f" -t|--track=? {_PATHSPEC_FILE}",
    "checkout-index": "-f|--force -a|--all --prefix= --stage= --stdin --temp",
    "cherry-pick": _PICK,
    "clean": "-f|--force -n|--dry-run -i|--interactive -q|--quiet -e|--exclude= -d -x -X",
    "commit-tree": "-p= -m= -F= -S=?",
    "gc": "--prune=?",
    "merge": f"{_STRATEGY} -m|--message= -F|--file= --into-name= --cleanup=",
    "prune": "-n|--dry-run --expire=",
    "push": "-f|--force --force-with-lease=? --force-if-includes --mirror -d|--delete --prune -n|--dry-run --all"
    " --tags --repo= -o|--push-option= --exec|--receive-pack= --recurse-submodules= -u|--set-upstream",
    "read-tree": "--reset -u -n|--dry-run --prefix= --index-output=",
    "rebase": f"{_STRATEGY} --onto= -x|--exec= -C= --whitespace= --empty= --root -r|--rebase-merges=?",
    "reflog": "--expire= --expire-unreachable= -n|--dry-run",
    "reset": f"--hard --soft --mixed --merge --keep {_PATHSPEC_FILE}",
    "restore": f"-s|--source= -S|--staged -W|--worktree -m|--merge -2|--ours -3|--theirs --conflict= {_PATHSPEC_FILE}",
    "revert": _PICK,
    "rm": f"-f|--force -n|--dry-run --cached -r {_PATHSPEC_FILE}",
    "send-email": "--to= --cc= --bcc= --from= --subject= --in-reply-to= --dry-run",
    "stash": f"-m|--message= -u|--include-untracked -a|--all {_PATHSPEC_FILE}",
    "submodule": "-f|--force --all --recursive -q|--quiet",
    "switch": "-c|--create= -C|--force-create= --orphan= -f|--force|--discard-changes --conflict= -d|--detach"
    " -t|--track=?",
    "update-index": "--cacheinfo= --index-info",
    "update-ref": "-d -m=",
    "worktree": "-f|--force -b= -B= --reason=",
}


def git_subcommand(argv: Sequence[str]) -> tuple[str, list[str]]:
    """The subcommand and its arguments, past git's own options. Aliases are not looked up."""
    name, *rest = split_git(argv).operands or [""]
    return name, rest


def split_git(argv: Sequence[str]) -> Arguments:
    """git's own options; the operands are the subcommand and all that follows it."""
    program = argv[0].rpartition("/")[2] if argv else ""
    dashed = [program.removeprefix("git-")] if program.startswith("git-") else []
    return parse([*dashed, *argv[1:]], _GLOBAL, 0)


def git_arguments(subcommand: str, words: Sequence[str]) -> Arguments:
    return parse(words, syntax(f"-h|--help {_OPTIONS.get(subcommand, '')}", "abbreviated"))
