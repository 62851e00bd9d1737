"""Which package manager or build tool a process is."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..base import data_cache
from ..kernel import procfs
from ..syntax import globs

_OPTIONS_WITH_A_VALUE = frozenset(
    {
        "-W",
        "-X",
        "-r",
        "--require",
        "-cp",
        "-classpath",
        "--class-path",
        "--add-opens",
        "--add-exports",
        "--add-modules",
    }
)
_INLINE_CODE = ("-c", "-e", "-p", "--eval")
_data = data_cache.on_demand("package_tools.yaml")


class Writer(NamedTuple):
    name: str = "a program that has ended"
    is_tool: bool = False  # a package manager or a build tool
    is_run_by_tool: bool = False
    is_python: bool = False


def is_everyday_program(name: str) -> bool:
    return name in _data()["everyday_programs"]


def is_hook_manager(pid: int) -> bool:
    return called(pid) in _data()["hook_managers"]


def shares_locks_by_udp(pid: int) -> bool:
    return tool_of(pid) in _data()["share_locks_by_udp"]


def tool_of(pid: int) -> str:
    """Its name in package_tools.yaml, or nothing."""
    return _tool_called(called(pid))


def tools_behind(lineage: Iterable[tuple[int, int]]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each tool among a process and its ancestors, the nearest first."""
    return ((tool, process) for process in lineage if (tool := tool_of(process[0])))


def tool_at_work(lineage: Iterable[tuple[int, int]]) -> str:
    """The tool that a process is, or that it helps. A build script that a tool runs is neither."""
    beneath: list[str] = []
    for pid, _ in lineage:
        if tool := _tool_called(name := called(pid)):
            return tool if all(_is_among(each, _data()["helpers"].get(tool, ())) for each in beneath) else ""
        beneath.append(name)
    return ""


def writer_of(lineage: Sequence[tuple[int, int]]) -> Writer:
    """What to call the first of a lineage, as the one who wrote a file."""
    if not lineage:
        return Writer()
    names = [called(pid) for pid, _ in lineage]
    tool, words = tool_at_work(lineage), procfs.arguments(lineage[0][0])
    if (installing := _data()["are_tools_only_for"].get(tool)) and {*words[1:2]}.isdisjoint(installing):
        tool = ""
    return Writer(
        tool or names[0],
        bool(tool) or _is_build_tool(names[0]),
        any(_tool_called(name) or _is_build_tool(name) for name in names[1:]),
        os.path.basename(os.readlink(f"/proc/{lineage[0][0]}/exe")).startswith(("python", "pypy")),
    )


@functools.lru_cache(256)
def _is_build_tool(name: str) -> bool:
    return _is_among(name.removesuffix(".js").removesuffix(".mjs").removesuffix(".cjs"), _data()["build_tools"])


def called(pid: int) -> str:
    """The name of a process's program, or of the script, module, class or jar that its interpreter runs."""
    try:
        program, words = os.path.basename(os.readlink(f"/proc/{pid}/exe")), procfs.arguments(pid)
    except OSError:
        return ""
    if program != "java" and not _is_interpreter(program):
        return program
    if not _is_interpreter(os.path.basename(words[0])) and not any(words[1:]):
        return os.path.basename(words[0].partition(" ")[0])  # npm writes a title over its arguments.
    rest = iter(words[1:])
    for word in rest:
        if word in _INLINE_CODE:
            break
        if word in _OPTIONS_WITH_A_VALUE:
            next(rest, None)
        elif not word.startswith(("-", "@")):  # Java reads more options from @FILE.
            return _script_called(word)
    return program


def _script_called(path: str) -> str:
    """A link to a tool may have any name."""
    real = os.path.basename(os.path.realpath(path)) if path.startswith("/") else ""
    return real if _tool_called(real) else os.path.basename(path)


@functools.lru_cache(256)
def _is_interpreter(program: str) -> bool:
    return _is_among(program, _data()["interpreters"])


@functools.lru_cache(256)
def _tool_called(name: str) -> str:
    return next((tool for tool, names in _data()["tools"].items() if _is_among(name, names)), "")


def _is_among(name: str, patterns: Iterable[str]) -> bool:
    return any(globs.matches(name, pattern) for pattern in patterns)
