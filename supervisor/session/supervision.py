"""The services of the control process, which can start only once the other processes have been forked."""

import contextlib
import functools
import os
import socket
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..approval import control_socket
from ..approval.approvals import Approvals, Audience
from ..approval.card import Surface
from ..approval.inbox import Inbox
from ..approval.live_undo import LiveUndo
from ..audit.sessions import SessionInfo
from ..base.threads import Lazy
from ..broker import control_link
from ..broker.launch import Started
from ..broker.questions import Link
from ..network.clients import Clients
from ..network.dns.listener import Resolver
from ..network.relay.service import RelayService
from ..policy.matrix import is_unattended
from ..policy.model import Asker
from ..state import tell_stderr
from ..state.command import Command
from ..state.environment import without_workspace_on_path
from ..state.known_secrets import KnownSecrets
from ..state.live_policy import LivePolicy
from ..state.processes import Processes
from ..ui.phone import pairing_path
from .plan import Options, Plan
from .records import Records

if TYPE_CHECKING:
    from ..broker.control_handler import ControlHandler
    from ..broker.copy_service import CopyService
    from ..classify.classifier import Classifier
    from ..engines.hooks import Hooks
    from ..engines.launch import HookChannel
    from ..engines.started import StartedEngines
    from ..network.proxy.address import Proxy
    from ..ui.terminal.terminal import Terminal


class Prepared(NamedTuple):
    """What was made before the engine started."""

    options: Options
    plan: Plan
    info: SessionInfo
    records: Records
    view: LivePolicy
    terminal: "Terminal | None"
    resolver: Resolver
    proxies: "Mapping[Proxy, socket.socket]"
    hook_channel: "HookChannel | None"
    secrets: KnownSecrets
    cleanup: contextlib.ExitStack
    command: Command


class Supervision:
    def __init__(
        self, prepared: Prepared, started: Started, say: Callable[[str], None], cancel: Callable[[], None]
    ) -> None:
        options, plan, info, records, view, terminal, resolver, proxies, channel, secrets, cleanup, _ = prepared
        self._prepared, self._inbox, self._listener = prepared, Inbox(info), started.listener
        # A short session may need none of these.
        self._classifier, self.handler = Lazy(self._make_classifier), Lazy(self._make_handler)
        self._engines, self._copies = Lazy(self._make_engines), Lazy(self._make_copies)
        audience = Audience(self._surfaces(), options.wait, say, cancel, terminal is not None)
        self.approvals = Approvals(info, view, records.grants, records.log, audience)
        self.processes = Processes(started.launched, view)
        self.approvals.on_long_wait = functools.partial(tell_stderr.tell_command, self.processes, view.setup.terminal)
        self.undo = LiveUndo(info, view, self.approvals.record, say, secrets)
        clients, relays = Clients(self.approvals, self.processes), None
        relay = RelayService(clients, self._classifier, secrets, plan.settings.secret_hosts)
        cleanup.callback(relay.close)
        resolver.start(clients, relay.uses)
        if proxies:
            from ..network.proxy.server import Relays

            cleanup.callback((relays := Relays(clients, proxies, relay.loaded)).close)
        self._relay, self._relays = relay, relays
        self._hooks = channel and self._serve_hooks(channel)
        operations = {**self._inbox.operations, **records.grants.operations, **self.undo.operations, "cancel": cancel}
        control_socket.serve(info, operations, cleanup)

    @property
    def classifier(self) -> "Classifier":
        return self._classifier()

    def _make_classifier(self) -> "Classifier":
        from ..classify.classifier import Classifier

        made = self._prepared
        return Classifier(made.view, made.plan.settings, made.plan.environment, made.info)

    def _make_handler(self) -> "ControlHandler":
        from ..broker.control_handler import ControlHandler
        from ..broker.drafts import Drafts
        from ..broker.engine_service import EngineService

        made, approvals, listener = self._prepared, self.approvals, self._listener
        return ControlHandler(
            approvals,
            self.classifier,
            listener,
            made.resolver,
            Drafts(approvals, self.classifier, listener, self._copies),
            self._relay,
            self._relays,
            self._hooks_behind,
            made.terminal.want_input if made.terminal else lambda: None,
            self._copies,
            EngineService(
                approvals, listener, self._engines, made.plan.environment, made.options.pass_env, made.cleanup
            ),
        )

    def _serve_hooks(self, channel: "HookChannel") -> "Hooks":
        from ..engines.concealing import Concealer
        from ..engines.hooks import Hooks

        concealer = Concealer(self._prepared.secrets, self._prepared.view)
        return Hooks(channel, self.approvals, self.classifier, self.processes, concealer, self.undo)

    def _hooks_behind(self, asker: Asker) -> "Hooks | None":
        return self._engines().launches[asker.engine_root].hooks if asker.engine_root else self._hooks

    def _make_engines(self) -> "StartedEngines":
        from ..engines.launch import Surroundings
        from ..engines.started import EngineLaunch, StartedEngines

        made, notes = self._prepared, self._prepared.plan.settings.profile.instructions
        around = Surroundings(made.view, notes, made.secrets, made.cleanup, self.approvals.warn)
        first = EngineLaunch(made.command, self._hooks)
        return StartedEngines(first, around, self.classifier, self.processes, self._serve_hooks)

    def serve_worker(self, link: Link) -> bool:
        return control_link.serve(self.approvals, self.handler, link)

    def wait_for_drafts(self, is_waiting: Callable[[], bool]) -> None:
        if self.handler.made:
            self.handler.made.drafts.wait_for_closed(is_waiting)

    def _make_copies(self) -> "CopyService":
        from ..broker.copy_service import CopyService
        from ..state.file_secrets import FileSecrets
        from ..state.outside_logins import OutsideLogins

        plan, secrets = self._prepared.plan, self._prepared.secrets
        outside = without_workspace_on_path(plan.environment, plan.layout.workspace)
        launched, warn = self.approvals.session.started, self.approvals.warn
        logins = OutsideLogins(secrets, plan.layout.git_credentials, outside, plan.cwd, launched, warn)
        return CopyService(self.classifier, FileSecrets(secrets), logins, self._listener)

    def add_surface(self, surface: Surface) -> None:
        """For one that can take cards only some time after the start."""
        with self._prepared.view.lock:
            self.approvals.surfaces = [surface, *(self.approvals.surfaces or self._usual_surfaces())]

    def _surfaces(self) -> list[Surface]:
        options, plan = self._prepared.options, self._prepared.plan
        if options.approver is not None:
            from ..ui.approver import Approver, Callback

            if not isinstance(options.approver, str):
                return [Callback(options.approver), *self._usual_surfaces()]
            outside = without_workspace_on_path(plan.environment, plan.layout.workspace)
            return [Approver(options.approver, plan.cwd, outside), *self._usual_surfaces()]
        if self._prepared.terminal or options.wait is not None or is_unattended(plan.settings.autonomy):
            from ..ui.desktop import Desktop

            return [Desktop(), *self._usual_surfaces()]
        return []

    def _usual_surfaces(self) -> list[Surface]:
        phone = None
        if os.path.exists(pairing_path()):
            from ..ui.phone.sender import Phone

            self._prepared.cleanup.callback((phone := Phone(self._prepared.info)).close)
        return [surface for surface in (self._prepared.terminal, self._inbox, phone) if surface]
