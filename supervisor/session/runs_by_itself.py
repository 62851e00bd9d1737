"""Which of a session's changed files will run outside without the person naming them."""

import contextlib
import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..audit.sessions import SessionInfo
from ..base import data_cache
from ..classify import git_repositories
from ..classify.workspace_view import read_exactly
from ..policy.machine import MachinePaths
from ..syntax import globs

_MAX_BYTES = 1 << 18
_MAX_CALLERS = 200
_MAX_WORDS = 1000
_MAX_MANIFESTS = 50
_IS_SHELL = r"#![^\n]*sh\b"
_RUNS_A_SCRIPT = r"\b(?:npm|pnpm|yarn|bun)(?: +-\S+)*(?: +run(?:-script)?)?(?: +-\S+)* +([\w:.-]+)"
_NO_COMMANDS = ("permissions", "sandbox")  # An engine's settings name files there, and run none of them.


def running_by_themselves(
    changed: Iterable[str], session: SessionInfo, layout: MachinePaths
) -> Iterator[tuple[str, str]]:
    """Each such file, and why."""
    data, paths = data_cache.load("runs_by_itself.yaml"), set(changed)
    found = {path: what for what, patterns in data["names"].items() for path in _named(paths, patterns)}
    for what, entry in data["settings"].items():
        found |= {path: what for path in _named(paths, entry["names"]) if re.search(entry["if"], _text(path))}
    top = session.workspace
    manifests = sorted(path for path in paths if os.path.basename(path) in data["install_scripts"])[:_MAX_MANIFESTS]
    changed_scripts = _changed_scripts(session, manifests) if manifests else {}
    callers = list(_hooks(top, data["hooks"], [*layout.hook_folders, *layout.runs_outside])) if top else []
    for manifest in dict.fromkeys([*manifests, *(f"{top}/{name}" for name in data["install_scripts"] if top)]):
        scripts = _scripts(_text(manifest))
        for name in filter(scripts.__contains__, data["install_scripts"][os.path.basename(manifest)]):
            callers.append((f"the {name} script", os.path.dirname(manifest), scripts[name]))
            if name in changed_scripts.get(manifest, ()):
                found.setdefault(manifest, f"its {name} script")
    for path, script, caller in _called(callers):
        if path in paths and (not script or script in changed_scripts.get(path, ())):
            found.setdefault(path, f"its {script} script is called by {caller}" if script else f"called by {caller}")
    for path in paths:
        if path.rpartition("/")[0] in layout.search_path and os.access(path, os.X_OK):
            found.setdefault(path, "a program on your PATH")
    return (each for each in sorted(found.items()) if os.path.isfile(each[0]))


def _named(paths: Iterable[str], patterns: list[str]) -> Iterator[str]:
    """There may be tens of thousands, so one expression spares most of them the globs."""
    hint = re.compile("|".join(re.escape(max(pattern.split("*"), key=len)) for pattern in patterns))
    for path in filter(hint.search, paths):
        names = path.split("/")
        if any(globs.matches("/".join(names[-1 - each.count("/") :]), each) for each in patterns):
            yield path


def _hooks(top: str, patterns: list[str], hook_folders: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each one's name, the folder that it runs in, and its text."""
    git_folder = git_repositories.git_folder_of(top)
    folders = [*hook_folders, *([f"{git_repositories.common_folder(git_folder)}/hooks"] if git_folder else [])]
    for pattern in (*patterns, *(f"{glob.escape(folder)}/*" for folder in folders)):
        for name in sorted(glob.glob(pattern, root_dir=top)):
            if not name.endswith(".sample"):
                yield name.removeprefix(f"{top}/"), top, _commands_in(_text(os.path.join(top, name)))


def _commands_in(text: str) -> str:
    settings = _parsed(text)
    return json.dumps([value for name, value in settings.items() if name not in _NO_COMMANDS]) if settings else text


def _called(callers: list[tuple[str, str, str]]) -> Iterator[tuple[str, str, str]]:
    """Each file that they name, with the script in it if it is a package.json, and likewise for what those name."""
    seen: set[str] = set()
    for caller, folder, text in callers:
        text = re.sub(r"(?m)^\s*#.*", "", text)
        # What comes before a slash may be a variable for the project's folder, or for the script's own.
        words = {word.lstrip("/") for word in re.findall(r"(?<![\w$-])[\w./@+-]+", text)}
        words |= {word.partition("/")[2] for word in re.findall(r"\$\w+/[\w./@+-]+", text)}
        words |= {"Makefile"} if "make" in words else set()
        starts = {folder, os.path.dirname(os.path.join(folder, caller))}
        named = (os.path.join(start, word) for word in sorted(words)[:_MAX_WORDS] for start in starts)
        real = {*map(os.path.realpath, filter(os.path.isfile, named))}
        found = [(path, "", _shell_text(path)) for path in sorted(real - seen)]
        if names := re.findall(_RUNS_A_SCRIPT, text):
            scripts = _scripts(_text(manifest := f"{folder}/package.json"))
            found += [(manifest, name, scripts[name]) for name in names if name in scripts]
        for path, script, commands in found:
            if (script or path) not in seen:
                seen.add(script or path)
                yield path, script, caller
                if commands and len(callers) < _MAX_CALLERS:
                    callers.append((caller if script else os.path.relpath(path, folder), folder, commands))


def _shell_text(path: str) -> str:
    text = _text(path)
    return text if path.endswith((".sh", ".bash")) or re.match(_IS_SHELL, text) else ""


def _changed_scripts(session: SessionInfo, manifests: list[str]) -> dict[str, set[str]]:
    """If a manifest's old version was not kept, they all count."""
    from ..undo.diff import old_contents

    old = {path: _scripts(os.fsdecode(content)) for path, content in old_contents(session, manifests)}
    return {path: {name for name, _ in _scripts(_text(path)).items() - old.get(path, {}).items()} for path in manifests}


def _scripts(manifest: str) -> dict[str, str]:
    scripts = _parsed(manifest).get("scripts")
    return {name: str(command) for name, command in scripts.items()} if isinstance(scripts, dict) else {}


def _parsed(text: str) -> Mapping[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text.removeprefix("\ufeff")), dict):
            return value
    return {}


def _text(path: str) -> str:
    return os.fsdecode(read_exactly(os.path.realpath(path), _MAX_BYTES) or b"")
