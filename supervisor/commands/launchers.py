"""Finding the commands that a command starts: through env, xargs, npx, ssh, an interpreter or a shell."""

import re
import shlex
from collections.abc import Iterator

from ..syntax.getopt import Arguments, parse, syntax
from . import index
from .invocation import UNKNOWN_INPUT, VAGUE, Invocation
from .matching import any_holds, fits
from .rules import Launcher, ProgramRules, entries_for

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PART_OF_INPUT = re.compile(r"\{(\d+|\d*(\.|//?|/\.)|[#%])\}")  # such as {/} and {2}
_NODE_PACKAGE = re.compile(r".*node_modules/(?:@[^/]+/)?([^/]+)/")


def reached(call: Invocation) -> Iterator[tuple[Invocation, list[ProgramRules]]]:
    """A call and all that it starts, at any depth, each with the rules for its program."""
    if not call.argv:
        return
    entries = entries_for(index.program_name(call.argv[0])) or entries_for(index.UNKNOWN)
    yield call, entries
    for entry in entries:
        for launch in entry.launches:
            if call.foreseen or not launch.execs:
                for child in _children(call, entry, launch):
                    yield from reached(child)


def line_calls(parent: Invocation, line: str, parameters: list[str] | None = None) -> list[Invocation]:
    """The simple commands of a shell line that `parent` runs."""
    from .shell.walk import Walk

    return Walk(parent.child(())).run(line, parameters).calls


def _children(call: Invocation, entry: ProgramRules, launch: Launcher) -> list[Invocation]:
    subcommand = launch.command.split()
    own = len(subcommand) + launch.skip
    words = list(call.argv[1:])
    if launch.kind == "shell":  # +x is an option too
        words = [f"-{word[1:]}" if re.fullmatch(r"\+[A-Za-z]+", word) else word for word in words]
    arguments = parse(words, syntax(entry.options, entry.style), own)
    operands = arguments.operands
    if len(operands) < own or not all(map(fits, operands, subcommand)):
        return []
    # What follows the first word of the other command is not this program's business.
    if any_holds(launch.unless, arguments._replace(operands=operands[: own + 1])):
        return []
    command = [*launch.program.split(), *operands[own:]]
    if launch.remote:
        disposable = bool(launch.mounts) and not arguments.given(*launch.mounts.split())
        call = call._replace(machine=operands[own - 1], cwd=VAGUE, environment={}, foreseen=True, disposable=disposable)
    call = call.inside(arguments.value(*launch.folder.split()))
    if line := arguments.value(*launch.line.split()):
        return line_calls(call, f"{line} {shlex.join(command)}")
    if launch.kind == "line":
        return line_calls(call, " ".join(command) or call.stdin or "")
    if launch.kind == "shell":
        return _shell(call, arguments)
    if launch.kind == "xargs":
        return _xargs(call, arguments)
    if launch.kind == "parallel":
        return _parallel(call, arguments)
    if launch.kind == "interpreter":
        command = _script(call, arguments)
    elif launch.kind == "package" and command:
        package = re.sub(r"(?<=.)(@|==).*", "", command[0].rpartition("/")[2])
        command = [package, *command[2 if command[1:2] == ["--"] else 1 :]]
    return [_with_assignments(call, command)]


def _with_assignments(call: Invocation, command: list[str]) -> Invocation:
    count = next((at for at, word in enumerate(command) if word != "-" and not _ASSIGNMENT.match(word)), len(command))
    assigned = {name: value for name, _, value in (word.partition("=") for word in command[:count])}
    child = call.child(command[count:])
    return child._replace(environment={**call.environment, **assigned}) if assigned else child


def _shell(call: Invocation, arguments: Arguments) -> list[Invocation]:
    operands = arguments.operands
    if arguments.has("-c"):
        return line_calls(call, operands[0], operands[2:]) if operands else []
    if operands and not arguments.has("-s"):
        return [call.child(operands)]
    return line_calls(call._replace(stdin=None), call.stdin or "", operands)


def _xargs(call: Invocation, arguments: Arguments) -> list[Invocation]:
    placeholder = arguments.value("-I", "--replace") or ("{}" if arguments.given("--replace") else "")
    if call.stdin is None or arguments.given("--arg-file"):
        items = [UNKNOWN_INPUT]
    elif arguments.has("--null") or arguments.given("--delimiter") or placeholder:
        delimiter = "\0" if arguments.has("--null") else arguments.value("--delimiter").replace("\\n", "\n") or "\n"
        items = [item for item in call.stdin.split(delimiter) if item]
    else:
        items = [item.strip("'\"") for item in re.findall(r"""'[^']*'|"[^"]*"|\S+""", call.stdin)]
    call = call._replace(stdin=None)
    if not placeholder:
        return [call.child([*arguments.operands, *items])] if arguments.operands else []
    return call.once_for_each(arguments.operands, placeholder, items)


def _parallel(call: Invocation, arguments: Arguments) -> list[Invocation]:
    """GNU parallel joins its words into a shell line. With no words, each input is a line."""
    words = arguments.operands
    end = next((at for at, word in enumerate(words) if word.startswith(":::")), len(words))
    sources = [word for word in words[end:] if word.startswith(":::")]
    if sources == [":::"]:
        items = words[end + 1 :]
    elif sources or call.stdin is None or arguments.given("--arg-file", "--colsep"):
        items = [UNKNOWN_INPUT]
    else:
        items = [item for item in call.stdin.split("\0" if arguments.has("--null") else "\n") if item]
    line = (shlex.join if arguments.has("--quote") else " ".join)(words[:end])
    whole = arguments.value("-I") or "{}"
    if whole not in line and not _PART_OF_INPUT.search(line):
        line = f"{line} {whole}"
    line = _PART_OF_INPUT.sub(UNKNOWN_INPUT, line).replace(shlex.quote(whole), whole)
    call = call._replace(stdin=None)
    if host := arguments.value("--sshlogin"):
        call = call._replace(machine=host, cwd=VAGUE, environment={})
    jobs = call.once_for_each([line], whole, list(map(shlex.quote, items)) if end else items)
    return [child for job in jobs for child in line_calls(call, job.argv[0])]


def _script(call: Invocation, arguments: Arguments) -> list[str]:
    """What an interpreter runs, under the name that it has as a command."""
    if "-m" in arguments.syntax.valued and (modules := arguments.given("-m")):
        # The module's own options follow it at once.
        start = call.argv.index(modules[0].word, 1)
        module = modules[0].value or ""
        return [module.removesuffix(".__main__"), *call.argv[start + (1 if modules[0].word.endswith(module) else 2) :]]
    if not arguments.operands or arguments.given("--eval"):
        return []
    script, *rest = arguments.operands
    package = _NODE_PACKAGE.match(script)
    if package and index.program_name(script) not in index.index().shipped and package[1] != ".bin":
        script = package[1]
    return [script, *rest]
