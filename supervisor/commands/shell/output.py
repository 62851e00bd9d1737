"""What a few plain commands would print, so that a pipe or a substitution can be followed."""

import os
import re

from ...syntax.getopt import parse, syntax
from ..find import printed
from ..git.repository import Repository
from ..invocation import VAGUE, Invocation

MAX_FILE_BYTES = 1 << 20
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\0", "\\\\": "\\"}
_MKTEMP = syntax("-p|--tmpdir=? -t --suffix=")


def output_of(call: Invocation) -> str | None:
    """None where it can't be told."""
    name, words = os.path.basename(call.argv[0]), list(call.argv[1:])
    operands = [word for word in words if not word.startswith("-") or word == "-"]
    if name == "echo":
        count = next((at for at, word in enumerate(words) if not re.fullmatch(r"-[neE]+", word)), len(words))
        text = " ".join(words[count:])
        return (_unescape(text) if "e" in "".join(words[:count]) else text) + "\n"
    if name == "printf" and words and words[0] != "-v":
        return _printf(words[0], words[1:])
    if name == "yes":
        return (" ".join(words) or "y") + "\n"
    if name == "cat":
        return _cat(call, operands)
    if name == "tee":
        return call.stdin
    if name == "pwd":
        return call.cwd
    if name == "mktemp":
        return _mktemp(call, words)
    if name in ("dirname", "basename") and len(words) == 1 and VAGUE not in words[0]:
        folder, base = os.path.split(words[0].rstrip("/") or "/")
        return base if name == "basename" else folder or "."
    if len(operands) == 1 and (name == "realpath" or (name == "readlink" and "-f" in words)):
        return call.path(operands[0])
    if name == "git" and (words == ["rev-parse", "--show-toplevel"] or words[:1] == ["ls-files"]):
        return Repository(call).ask(*words)
    if name == "find":
        return printed(call)
    return None


def _unescape(text: str) -> str:
    return re.sub(r"\\[nt0\\]", lambda found: _ESCAPES[found[0]], text)


def _printf(template: str, values: list[str]) -> str | None:
    parts = re.split(r"%[sdb]", _unescape(template))
    slots = len(parts) - 1
    if any("%" in part.replace("%%", "") for part in parts) or len(template) * len(values) > MAX_FILE_BYTES:
        return None
    rounds = [values[at : at + slots] for at in range(0, len(values), slots)] if slots and values else [[]]
    return "".join(
        part.replace("%%", "%") + "".join(taken[at : at + 1]) for taken in rounds for at, part in enumerate(parts)
    )


def _cat(call: Invocation, files: list[str]) -> str | None:
    text = ""
    for file in files or ["-"]:
        content = call.read(file, MAX_FILE_BYTES)
        if content is None or len(text) + len(os.fsencode(content)) >= MAX_FILE_BYTES:
            return None
        text += content
    return text


def _mktemp(call: Invocation, words: list[str]) -> str:
    """A name like the one that it would make. No such file exists yet, so deleting it loses nothing."""
    arguments = parse(words, _MKTEMP)
    name = (arguments.operands or ["tmp.XXXXXXXXXX"])[-1]
    is_in_temp = not arguments.operands or arguments.given("-t", "--tmpdir")
    return os.path.join(call.environment.get("TMPDIR", "/tmp") if is_in_temp else "", name)
