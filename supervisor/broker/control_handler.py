"""The control process's side of a trapped call: settling the question that a worker has sent."""

import errno
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..approval.approvals import Approvals
from ..base.threads import in_thread
from ..classify import code_listeners, related_paths
from ..classify.classifier import Classifier
from ..classify.database_servers import by_listener, is_a_container_engine
from ..classify.opening import relay_data
from ..commands.index import program_name
from ..kernel.notify import Listener
from ..network.dns.listener import Resolver
from ..network.relay.service import RelayService
from ..policy.model import Asker, Kind, Request, Source, Verdict
from ..state.command import Exec
from ..state.shared_memory import Fact
from .call import pass_for
from .drafts import Drafts
from .engine_service import EngineService
from .questions import Answer, ClosedDrafts, Connecting, Permission, Question
from .sql_stdin import guard_stdin
from .subjects import (
    CopyOf,
    DraftWanted,
    EngineStart,
    Keyring,
    Login,
    NewKey,
    OpenLookups,
    OutsideListener,
    ProxyAddresses,
    Restoring,
    SentLookup,
    SessionAuthority,
    TerminalUse,
    WebPage,
    WhoListens,
    WhoseSocket,
)

if TYPE_CHECKING:
    from ..engines.hooks import Hooks
    from ..network.proxy.server import Relays
    from .copy_service import CopyService


class ControlHandler(NamedTuple):
    approvals: Approvals
    classifier: Classifier
    listener: Listener
    resolver: Resolver
    drafts: Drafts
    relay: RelayService
    relays: "Relays | None"
    hooks_behind: Callable[[Asker], "Hooks | None"]
    on_terminal_use: Callable[[], None]
    copies: Callable[[], "CopyService"]
    engines: EngineService

    def answer_to(self, question: Question) -> Answer | None:
        """None lets the call go on."""
        match question.subject:
            case Permission(requests):
                return self._on_requests(question, requests)
            case Connecting(requests):
                answer = self._on_requests(question, requests)
                return answer._replace(passes={**answer.passes, Connecting: ""})
            case Exec() as started:
                return self._on_exec(question, started)
            case WhoListens(inode, address) as listener:
                self.classifier.view.shared.facts.note(Fact.SPEAKS, (tuple(listener), by_listener(inode, address)))
            case WhoseSocket(path) as named:
                self.classifier.view.shared.facts.note(Fact.SPEAKS, tuple(named), is_a_container_engine(path))
            case NewKey(path):
                self.classifier.own_keys.expect(path)
            case DraftWanted() as wanted:
                self.drafts.serve(question.call, question.asker, wanted)
            case ClosedDrafts():
                self.drafts.wait_for_closed(lambda: self.listener.is_waiting(question.call))
            case OutsideListener(inode, port):
                code_listeners.identify(self.classifier.view, inode, port)
            case CopyOf() | Restoring() | Login():
                return self.copies().answer(question)
            case EngineStart() | WebPage() | Keyring():
                return self.engines.answer(question)
            case TerminalUse():
                self.on_terminal_use()
            case SentLookup() as lookup:
                from .sent_lookups import serve_unconnected

                if error := serve_unconnected(self.resolver.loaded(), self.listener, question, lookup):
                    return Answer(question.call, error=error)
            case OpenLookups():
                self.resolver.loaded().lookups.wait_for_cards(question.asker)
            case SessionAuthority():
                self.relay.publish_authority()
            case ProxyAddresses() if self.relays:
                self.relays.locate()
        return None

    def _on_requests(self, question: Question, requests: list[Request]) -> Answer:
        asker, own_keys = question.asker, self.classifier.own_keys
        if hooks := self.hooks_behind(asker):
            hooks.cover_saving(requests, asker)
        asked = [own_keys.reconsidered(request, asker) for request in requests]
        shown = self.classifier.for_a_card(asked, asker)
        if shown[0].kind is Kind.NETWORK and shown[0].action == "connect":
            shown = self.relay.uses().with_foreseen(shown, asker)
        outcome = self._settle(question, shown, related_paths.whose_act(asked[0], asker))
        if isinstance(outcome, Answer):
            return outcome
        for original, request in zip(requests, asked, strict=True):
            if original.kind is Kind.KEY and request.kind is not Kind.KEY and request.action == "write":
                own_keys.expect(request.target, request.identity)
        given = outcome.grant.answer if outcome.grant else ""
        return Answer(question.call, {pass_for(request): given for request in requests})

    def _on_exec(self, question: Question, started: Exec) -> Answer | None:
        def classify() -> list[Request]:
            found = self.classifier.exec(started, question.asker)
            return self.approvals.pending_deletes.put_off(found, question.asker)

        def replace_stdin(descriptor: int) -> None:
            self.listener.replace_descriptor(question.call, descriptor, 0)

        if hooks := self.hooks_behind(question.asker):
            hooks.hand_over_command(started, question.asker)
        asker, requests = self.classifier.runner_of(started, question.asker), classify()
        if requests and isinstance(outcome := self._settle(question, requests, asker, classify), Answer):
            return outcome
        if started.watched_as:
            self.approvals.let_carry_out(requests, asker)
            guard_stdin(self.approvals, self.classifier.commands, started, asker, replace_stdin)
        if program_name(started.watched_as) in relay_data()["trust_by_variable"]:
            in_thread(self.relay.publish_authority)  # Before version 22, Node reads its authorities at start.
        return None

    def _settle(
        self,
        question: Question,
        requests: Sequence[Request],
        asker: Asker,
        look_again: Callable[[], Sequence[Request]] | None = None,
    ) -> Answer | Verdict:
        """The refusal to send, or else the verdict that lets the call go on."""
        request, verdict = self.approvals.settle(
            requests, asker, lambda: self.listener.is_waiting(question.call), look_again
        )
        if verdict.verdict == "allow":
            return verdict
        is_held_back = verdict.source is Source.DRY_RUN and request.action in ("write", "delete")
        message = self.approvals.line_for(request, verdict, question.asker)
        return Answer(question.call, error=errno.EROFS if is_held_back else errno.EACCES, message=message)
