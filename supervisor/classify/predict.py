"""Judging something that has not happened, with the same policy and stored grants as a session here would have."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..approval import grant_store
from ..policy.decide import gravest
from ..policy.grants import Grants
from ..policy.model import Asker, Request, Verdict
from ..policy.policy import Policy
from ..session.discover_machine import with_real_paths
from ..session.plan import Plan
from ..state.live_policy import LivePolicy, SessionConstants
from ..state.shared_memory import Shared
from .workspace_view import LiveWorkspace

if TYPE_CHECKING:
    from .outgoing_messages import Outbox


class Predictor:
    def __init__(
        self, view: LivePolicy, cwd: str, environment: Mapping[str, str], outbox: "Callable[[], Outbox] | None" = None
    ) -> None:
        self.outbox = outbox
        self._view, self._cwd, self._environment = view, cwd, environment
        self._world = LiveWorkspace(view, environment.get("PATH", os.defpath))

    @classmethod
    def of_plan(cls, plan: Plan) -> "Predictor":
        policy = Policy(plan.layout, with_real_paths(plan.settings.ruleset, plan.layout), plan.settings.autonomy)
        view = LivePolicy(policy, Shared(), SessionConstants(plan.engine, "", ""))
        view.grants = Grants(grant_store.stored_grants())

        def outbox() -> "Outbox":
            from .outgoing_messages import Outbox

            return Outbox(plan, view)

        return cls(view, plan.cwd, plan.environment, outbox)

    def verdict(self, requests: Sequence[Request]) -> tuple[Request, Verdict]:
        return gravest([(request, self._view.decide(request, lambda: Asker(cwd=self._cwd))) for request in requests])[0]

    def path(self, action: str, path: str) -> list[Request]:
        whole = os.path.join(self._cwd, os.path.expanduser(path))
        folder, name = os.path.split(os.path.normpath(whole))
        named = os.path.join(os.path.realpath(folder), name)
        real = named if action == "delete" else os.path.realpath(whole)
        requests = [self._world.request(action, real, as_if_there=action != "write")]
        if self._view.policy.paths.labels(named).key and named != real:
            requests.append(self._world.request(action, named))
        return requests

    def host(self, text: str) -> list[Request]:
        from urllib.parse import urlsplit

        from ..base.errors import StoplineError
        from ..policy.hosts import split_endpoint

        try:
            url = urlsplit(text)
            default_port = {"http": 80, "https": 443, "ssh": 22}.get(url.scheme)
            host, port = (url.hostname, url.port or default_port) if "://" in text else split_endpoint(text)
        except ValueError as error:
            raise StoplineError(f"bad host {text!r}: {error}") from None
        if not host or (port or 0) > 65535 or any(char in host for char in " /"):
            raise StoplineError(f"bad host {text!r}: give a name or an address, with a port if you like, or a URL")
        return [self._view.policy.hosts.request(host, port)]

    def line(self, line: str) -> list[Request]:
        from ..commands.shell.queries import redirections
        from .commands import Commands

        commands = Commands(self._view, self._world, self.outbox)
        requests = [
            commands.of_line(line, is_issued=True),
            *commands.dangers_of_line(line, self._cwd, self._environment),
        ]
        for action, path in redirections(line, self._cwd, self._environment):
            if path.startswith("/") and not path.startswith(("/dev/std", "/dev/fd/", "/dev/tcp/", "/dev/udp/")):
                requests += self.path(action, path)
        return requests + self._keys_named_in(line)

    def _keys_named_in(self, line: str) -> list[Request]:
        """Which of its words a program will open is known only when it runs. These programs open every operand."""
        from ..commands.shell.queries import simple_commands

        readers = (
            "cat",
            "head",
            "tail",
            "less",
            "more",
            "base64",
            "xxd",
            "od",
            "strings",
            "source",
            ".",
            "wc",
            "sort",
            "nl",
        )
        operands = [
            word
            for words in simple_commands(line)
            if words and words[0].rpartition("/")[2] in readers
            for word in words[1:]
        ]
        paths = [word.replace("$HOME", "~", 1) for word in operands if word[:1] != "-"]
        existing = [path for path in paths if os.path.isfile(os.path.join(self._cwd, os.path.expanduser(path)))]
        return [request for path in existing for request in self.path("read", path)]
