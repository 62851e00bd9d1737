"""Reading a hook's message about one of an engine's own tools: what it would do, and to what."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.folders import ancestors
from ..classify.classifier import Classifier
from ..classify.engine_tools import SETUP_REASONS, page_requests, setup_request, tool_request
from ..policy.model import Asker, Kind, Level, Request
from ..policy.rules import Matched
from ..syntax import globs
from .resolve import ResolvedPreset

_MAX_SHOWN_CHARACTERS = 2000
_ON_FILES = ("read", "edit", "patch", "list", "glob", "grep")
_PATCH_HEADER = re.compile(r"^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$", re.MULTILINE)
_WORD = re.compile(r"[\w./~@+-]+")
_MAX_WORDS = 2000
_URL = re.compile(r"https?://[^\s<>\"'`]+", re.IGNORECASE)


class HookedToolUse:
    def __init__(
        self, classifier: Classifier, resolved: ResolvedPreset, message: dict[str, Any], environment: Mapping[str, str]
    ) -> None:
        self._classifier, self._policy = classifier, classifier.view.policy
        self._resolved, self._environment = resolved, environment
        self.name, self._input = message["tool_name"], message.get("tool_input")
        self.cwd = os.path.join(classifier.cwd, message.get("cwd") or "").rstrip("/") or "/"
        self._mcp = message.get("mcp_context")
        tools = {} if self._mcp else resolved.preset.tools
        is_mcp = self.name.startswith("mcp__")
        like = (
            meaning
            for pattern, meaning in tools.items()
            if is_mcp == pattern.startswith("mcp__") and globs.matches(self.name, pattern)
        )
        self.action, *fields = tools.get(self.name) or next(like, ("mcp" if is_mcp or self._mcp else "",))
        self._fields = self._input if isinstance(self._input, dict) else {}
        self._values = [_as_text(self._fields.get(field)) for field in fields]
        self.subject = " ".join(filter(None, self._values))
        shown = self.subject if fields else _as_text(self._input)
        if self.action == "patch":
            shown = " ".join(path for _, path in _PATCH_HEADER.findall(self.subject))
        self.spelled = (shown if self.action == "bash" else f"{self.name} {shown}".strip())[:_MAX_SHOWN_CHARACTERS]

    def requests(self) -> list[Request]:
        if self.action == "internal":
            return []
        if self.action == "bash":
            return self._of_command()
        if self.action == "mcp":
            context = self._mcp or {}
            name, server = context.get("tool_name", self.name), context.get("server_name", "")
            return self._classifier.tool(name, self._input, server=server)
        if self.action in SETUP_REASONS:
            return [setup_request(self.action, self.spelled)]
        if self.action in _ON_FILES:
            return self._of_files()
        if self.action == "webfetch":
            pages = (page_requests(self._policy, self.name, self.spelled, url) for url in _URL.findall(self.subject))
            return [request for page in pages for request in page] or [self._tool()]
        tool = self._tool()
        if self.action == "question":  # It is put to the person already, so only a `deny` has a say.
            return [tool] if tool.rules_saying("deny") else []
        return [tool]

    @property
    def text(self) -> str:
        return _as_text(self._input)

    def plain_files(self) -> Iterator[str]:
        """Those that it may change, bar key files, where placeholders become their values again."""
        named = [path for _, path in self._file_actions()] if self.action in ("edit", "patch") else []
        if self.action == "bash":
            named = list(dict.fromkeys(_WORD.findall(self.subject)))[:_MAX_WORDS]
        for real in filter(os.path.isfile, map(self._real, named)):
            if self._classifier.file("read", real).kind is Kind.FREE and not self._classifier.world.labels(real).key:
                yield real

    def _tool(self, matched: Matched | None = None) -> Request:
        matched = matched or self._policy.rules.match(self.action, self.subject)
        return tool_request(self._policy, self.action, self.name, self.spelled, matched)

    def _of_command(self) -> list[Request]:
        """Asked here, a card does not run down the tool's time limit, and a refusal reaches the model."""
        line = self.subject
        if not line or self._classifier.view.runs_freely or line.startswith("apply_patch <<"):
            return []  # Codex takes that line for a call of its patch tool. If it does run it, the exec is judged.
        folder = _as_text(self._fields.get("workdir") or self._fields.get("dir_path"))
        return self._classifier.issued_line(line, True, Asker(cwd=self._real(folder)), self._environment)

    def _of_files(self) -> list[Request]:
        found = [request for action, path in self._file_actions() for request in self._of_file(action, path)]
        is_search = self.action in ("glob", "grep")
        matched = self._policy.rules.match(self.action, "".join(self._values[:1])) if is_search else None
        tool = self._tool(matched or (found[0].rule if found else None, ()))
        # Reading is free, and editing has a row of its own. Only at `ask` does each tool call ask.
        if self._policy.autonomy.level is Level.ASK and all(each.kind is Kind.FREE for each in found):
            return [tool, *found]
        is_held_back = is_search and bool(tool.rules_saying("ask", "deny"))
        return [tool, *found] if is_held_back else found

    def _file_actions(self) -> Iterator[tuple[str, str]]:
        if self.action == "patch":
            headers = _PATCH_HEADER.findall(self.subject)
            for (what, path), (following, _) in zip(headers, [*headers[1:], ("", "")], strict=False):
                yield "delete" if what == "Delete File" or following == "Move to" else "write", path
        elif self.action in ("glob", "grep"):
            yield "read", "".join(self._values[1:2])
        else:
            yield "write" if self.action == "edit" else "read", self.subject

    def _of_file(self, action: str, path: str) -> Iterator[Request]:
        real = self._real(path)
        if action == "delete":
            folder, name = os.path.split(path)
            real = os.path.join(self._real(folder), name)
        exists = os.path.lexists(real)
        if re.fullmatch(r"/proc/.*/(environ|mem)", real):  # Out here, /proc/self is not the engine's.
            yield Request(Kind.KEY, "read", path, "it can hold the engine's own credentials")
        if real.startswith("/proc/") or path.startswith("/dev/fd/") or not (exists or action == "write"):
            return  # The call itself is judged, or fails.
        named = os.path.join(self.cwd, os.path.expanduser(path))
        request, labels = self._classifier.file(action, named), self._classifier.world.labels(real)
        setup = [] if action == "read" else list(self._of_setup_file(real))
        # Among the engine's own files, a skill has a card of its own kind.
        is_only_state = request.kind is Kind.PROTECTED and not labels.protected
        yield request._replace(kind=Kind.FREE) if setup and is_only_state else request
        yield from setup
        if action != "read" and exists:  # The engine compares it with what it is to write.
            yield self._classifier.file("read", named)

    def _of_setup_file(self, real: str) -> Iterator[Request]:
        if real in self._resolved.paths(self._resolved.preset.trust_files):
            yield setup_request("trust", real)
        homes = self._resolved.paths(self._resolved.preset.skill_folders)
        for skill in ancestors(real)[:-1]:
            parent = os.path.dirname(skill)
            if any(parent == home or parent.endswith(f"/{home}") for home in homes):
                yield setup_request("update" if os.path.lexists(skill) else "install", real)

    def _real(self, path: str) -> str:
        return os.path.realpath(os.path.join(self.cwd, os.path.expanduser(path)))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""
