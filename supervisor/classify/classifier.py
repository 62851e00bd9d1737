"""The control process's one way from an act to its requests, for trapped calls, `check`, hooks and the gates."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..audit.sessions import SessionInfo
from ..commands.index import program_name
from ..kernel.peek_stdin import peek_stdin
from ..kernel.pidfd import borrowed_descriptor
from ..policy.command_rules import spelled
from ..policy.engine_commands import command_text
from ..policy.model import Asker, Kind, Request
from ..settings.model import Settings
from ..state.command import Exec
from ..state.environment import without_workspace_on_path
from ..state.live_policy import LivePolicy
from ..state.pending_deletes import ON_CONNECT
from . import git_init, saves
from .commands import Commands
from .related_paths import deletes_behind_a_listing, widened
from .session_made_keys import OwnKeys
from .workspace_view import LiveWorkspace

if TYPE_CHECKING:
    from .outgoing_messages import Outbox

# `stopline mcp` inside a session asks by an exec under this name, with the call on stdin. Only we write to its stdout.
TOOL_QUESTION, HEARD = "stopline-judge-tool", b"heard"
_MAX_QUESTION_BYTES = 64 << 20


class Classifier:
    def __init__(
        self, view: LivePolicy, settings: Settings, environment: Mapping[str, str], session: SessionInfo | None = None
    ) -> None:
        """`environment` is as at launch."""
        self.view, self.environment, self._settings, self._session = view, environment, settings, session
        self.cwd = view.policy.layout.launch_folder
        self.world = LiveWorkspace(view, without_workspace_on_path(environment, view.policy.layout.workspace)["PATH"])
        self.commands = Commands(view, self.world, lambda: self.outbox)
        self.own_keys = OwnKeys(self.world, view)

    @cached_property
    def outbox(self) -> "Outbox":
        from .outgoing_messages import Outbox

        return Outbox(self.view, self._settings, self.environment, self._session)

    def file(self, action: str, path: str, as_if_there: bool = False) -> Request:
        """For an act that has not happened yet, by an absolute path."""
        return self.own_keys.reconsidered(self.world.request(action, path, as_if_there), Asker())

    def tool(
        self, name: str, arguments: Any, annotations: Mapping[str, Any] | None = None, server: str = ""
    ) -> list[Request]:
        from .tool_calls import call_requests

        return call_requests(self.commands, self.cwd, name, arguments, annotations, server)

    def for_a_card(self, requests: Sequence[Request], asker: Asker) -> list[Request]:
        """A trapped call's requests, with what else belongs to the same act, and what is worth saying of it."""
        asked = [widened(request, asker, self.world) for request in requests]
        if asked[0].kind is Kind.KEY and asked[0].action == "read":
            from .key_cards import with_its_names, with_its_search

            read = with_its_search(asked[0], asker)
            asked[0] = with_its_names(read, self.view) if read.siblings and self._would_ask(read, asker) else read
        if not self._would_ask(asked[0], asker):
            return asked
        if saves.is_gits_lock(asked[0], asker, self.world):
            return [asked[0]._replace(kind=Kind.FREE), *asked[1:]]
        for write in saves.writes_behind_a_new_file(asked[0], asker, self.world):
            if self.view.peek(write, asker).verdict == "allow":
                return [write, *asked[1:]]
        return deletes_behind_a_listing(asked[0], asker, self.commands) or [
            *saves.write_behind_a_read(asked[0], asker, self.world),
            *(self._described(each, asker) for each in asked),
        ]

    def runner_of(self, started: Exec, caller: Asker) -> Asker:
        """Until the exec is through, the caller is still a copy of its parent."""
        command = command_text(started.words, self.view.engine_at(caller.engine_root)) or spelled(started.as_watched)
        return caller._replace(
            program=spelled(started.as_watched[:1]),
            command=command if started.is_issued or caller.is_engine else caller.command,
            is_engine=False,
            is_known_engine=False,
        )

    def exec(self, started: Exec, caller: Asker) -> list[Request]:
        requests, pid = [], caller.lineage[0][0]
        if program_name(started.watched_as) == TOOL_QUESTION:
            requests = self._of_nested_tool(pid, caller.cwd)
        elif started.watched_as:
            requests = self.commands.dangers_of_exec(started.as_watched, caller.cwd, started.environment, pid)
        if requests and git_init.repository_maker(caller, self.view.policy):  # It is a first checkout.
            requests = [request for request in requests if request.kind is not Kind.PROTECTED]
        if not started.is_ruled:
            return requests
        if (line := command_text(started.words, self.view.engine_at(caller.engine_root))) is None:
            return [*requests, self.commands.of_words(started.words, started.is_issued)]
        runner = self.runner_of(started, caller)
        return requests + self.issued_line(line, started.is_issued, runner, started.environment)

    def issued_line(self, line: str, is_issued: bool, asker: Asker, environment: Mapping[str, str]) -> list[Request]:
        """If the line itself asks, its dangers go on the same card. Otherwise each is met when its turn comes."""
        request = self.commands.of_line(line, is_issued)
        is_asked = line and self._would_ask(request, asker)
        dangers = self.commands.dangers_of_line(line, asker.cwd, environment) if is_asked else ()
        return [*(danger for danger in dangers if ON_CONNECT not in danger.traits), request]

    def _of_nested_tool(self, pid: int, cwd: str) -> list[Request]:
        from .tool_calls import call_requests

        call = json.loads(peek_stdin(pid, _MAX_QUESTION_BYTES)[0])
        requests = call_requests(self.commands, cwd, *call) if call else []
        with borrowed_descriptor(pid, 1) as stdout:
            os.pwrite(stdout, HEARD, 0)
        return requests

    def _would_ask(self, request: Request, asker: Asker) -> bool:
        return self.view.peek(request, asker).verdict == "ask"

    def _described(self, request: Request, asker: Asker) -> Request:
        is_for_a_host = request.action == "connect" and request.kind in (Kind.NETWORK, Kind.PROTECTED)
        if not (is_for_a_host and self._would_ask(request, asker)):
            return request
        from .describe_host import described

        return described(request)
