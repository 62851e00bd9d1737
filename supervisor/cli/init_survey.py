"""What `stopline init` finds here. It contacts nothing, and runs nothing of the project's."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..base import data_cache
from ..base.programs import output_of
from ..base.projects import shared_git_folder
from ..base.text import text_of
from ..state.environment import without_workspace_on_path
from ..syntax import git_config

MAX_FILE_BYTES = 32 << 20
_COMMAND_SECONDS = 10
_URL = re.compile(r"https?://[^\s,|]+")
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([\w.-]+)[:/]")


class ProjectSurvey:
    """Each method gives what it has found, with where."""

    def __init__(self, workspace: str, environment: Mapping[str, str]) -> None:
        self._workspace, self._environment = workspace, environment
        self._signs: dict[str, Any] = data_cache.load("signs.yaml")

    def registries(self) -> Iterator[tuple[str, str]]:
        yield from self._matches(self._signs["registries"])
        for name in self._signs["registry_variables"]:
            yield from ((url, f"${name}") for url in _URL.findall(self._environment.get(name, "")))
        for file, command in self._signs["registry_commands"].items():
            if self.files([file]):
                yield from ((url, f"{command[0]}'s settings") for url in _URL.findall(self._output_of(command)))

    def remotes(self) -> Iterator[tuple[str, str]]:
        git_folder = shared_git_folder(self._workspace) or f"{self._workspace}/.git"
        with contextlib.suppress(ValueError):  # git itself says what is wrong with it.
            for key, value, _ in git_config.entries(text_of(f"{git_folder}/config")):
                is_url = key.startswith("remote.") and key.endswith((".url", ".pushurl"))
                if is_url and ":" in value and (found := _REMOTE.match(value)):
                    yield found[1], f"remote {key.split('.')[1]}"

    def services(self) -> Iterator[tuple[str, str]]:
        return ((f"localhost:{port}", file) for port, file in self._matches(self._signs["ports"]))

    def hook_managers(self) -> list[str]:
        return [name for name, files in self._signs["hook_managers"].items() if self.files(files)]

    def files(self, patterns: Iterable[str]) -> list[str]:
        """Those in the workspace are relative to it."""
        wanted = [each for pattern in patterns for each in _spellings(pattern)]
        found = [path for pattern in wanted for path in sorted(glob.glob(pattern, root_dir=self._workspace))]
        return [path for path in found if not {"node_modules", "vendor", "venv"} & set(path.split("/"))]

    def _matches(self, signs: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
        for sign in signs:
            for file in self.files(sign["files"]):
                text = text_of(os.path.join(self._workspace, file), MAX_FILE_BYTES)
                yield from ((found, file) for found in re.findall(sign["pattern"], text))

    def _output_of(self, command: list[str]) -> str:
        quiet = data_cache.load("places.yaml")["default_variables"]  # So that it looks for no update.
        variables = {**without_workspace_on_path(self._environment, self._workspace), **quiet}
        return os.fsdecode(output_of(command, "/", variables, _COMMAND_SECONDS) or b"")


def _spellings(pattern: str) -> list[str]:
    return [os.path.expanduser(pattern)] if pattern[0] in "~/" else [f"{'*/' * depth}{pattern}" for depth in range(3)]
