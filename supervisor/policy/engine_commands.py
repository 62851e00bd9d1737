"""Finding the command line in a shell's arguments, and the model's own command in an engine's boilerplate."""

import re
from collections.abc import Sequence

from ..syntax import globs
from .engine import Engine

SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "mksh", "ash", "fish", "busybox"})
_OPTIONS_WITH_A_VALUE = ("-o", "+o", "-O", "+O", "--rcfile", "--init-file")
_QUOTED_PART = r"""(?s)'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|[\w@%+=:,./-]+"""


def shell_line(words: Sequence[str]) -> str | None:
    """The LINE of `sh -c LINE`."""
    if words[0].rpartition("/")[2].lstrip("-") not in SHELLS:
        return None
    takes_line, rest = False, iter(words[1:])
    for word in rest:
        if word in _OPTIONS_WITH_A_VALUE:
            next(rest, None)
        elif word.startswith(("-", "+")):
            takes_line |= not word.startswith("--") and "c" in word
        else:
            return word if takes_line else None
    return None


def unwrapped(line: str, engine: Engine) -> str | None:
    """The model's command, if the line is one of the engine's wrappers. A group named `quoted` is unquoted."""
    for wrapper in engine.wrappers:
        if match := re.search(wrapper, line, re.DOTALL):
            return _unquoted(match[1]) if "quoted" in match.re.groupindex else match[1]
    return None


def _unquoted(word: str) -> str | None:
    """None unless it is a single quoted word. shlex would take quadratic time over a long one."""
    parts = re.findall(_QUOTED_PART, word)
    if sum(map(len, parts)) != len(word):
        return None
    return "".join(re.sub(r'\\([$`"\\])', r"\1", part[1:-1]) if part[0] == '"' else _plain(part) for part in parts)


def _plain(part: str) -> str:
    return part[1:-1] if part[0] == "'" else part.removeprefix("\\")


def command_text(words: Sequence[str], engine: Engine) -> str | None:
    line = shell_line(words)
    return line and (unwrapped(line, engine) or line)


def is_housekeeping(words: Sequence[str], engine: Engine) -> bool:
    """For something that the engine itself starts. The patterns see `sh -c LINE` for any shell."""
    line = shell_line(words)
    if line is not None and unwrapped(line, engine) is not None:
        return False
    text = " ".join([words[0].rpartition("/")[2], *words[1:]]) if line is None else f"sh -c {line}"
    return any(re.match(pattern, text, re.DOTALL) for pattern in engine.housekeeping)


def is_models_line(words: Sequence[str], engine: Engine) -> bool:
    """For a shell that the engine itself starts."""
    line = shell_line(words)
    if line is None or is_housekeeping(words, engine):
        return False
    return not engine.wraps_every_command or unwrapped(line, engine) is not None


def is_named(word: str, names: Sequence[str]) -> bool:
    return any(globs.matches(word.rpartition("/")[2], name) for name in names)
