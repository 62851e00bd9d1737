"""From a command to its requests, for a real exec and for `check` alike."""

import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ..commands.index import payment_hosts, program_name
from ..commands.judge import judge_exec, judge_line
from ..commands.model import Finding
from ..kernel import procfs
from ..kernel.peek_stdin import peek_stdin
from ..policy.command_rules import command_request, covered_by_a_command, spelled
from ..policy.model import Effect, Kind, Request
from ..state.live_policy import LivePolicy
from ..state.pending_deletes import ON_CONNECT
from .workspace_view import LiveWorkspace

if TYPE_CHECKING:
    from ..policy.message_gate import Draft
    from .outgoing_messages import Outbox

_USUAL_ENGINE = "/run/docker.sock"
_MAX_READINGS = 2000
_MAX_READING_CHARACTERS = 1000


class Commands:
    def __init__(self, view: LivePolicy, world: LiveWorkspace, outbox: "Callable[[], Outbox] | None" = None) -> None:
        """The outbox is made on need. Without one, every message meets the stop line."""
        self.view, self.world, self._outbox = view, world, outbox
        self.readings: deque[str] = deque(maxlen=_MAX_READINGS)

    def note_reading(self, words: Iterable[str]) -> None:
        """A reply is grounded if something that sent nothing has named its conversation."""
        self.readings.append(" ".join(words)[:_MAX_READING_CHARACTERS])

    def outgoing(self, draft: "Draft", stop_line: Request) -> list[Request]:
        return self._outbox().requests(draft, stop_line, self.readings) if self._outbox else [stop_line]

    def _has_an_engine(self) -> bool:
        return bool(self.view.policy.layout.container_engines) or os.path.exists(_USUAL_ENGINE)

    def of_line(self, line: str, is_issued: bool) -> Request:
        from ..commands.shell.queries import has_shell_syntax, simple_commands

        return command_request(self.view.policy, line, simple_commands(line), is_issued, has_shell_syntax(line))

    def of_words(self, words: Sequence[str], is_issued: bool) -> Request:
        return command_request(self.view.policy, spelled(words), [words], is_issued, has_syntax=False)

    def dangers_of_line(self, line: str, cwd: str, environment: Mapping[str, str]) -> list[Request]:
        findings = judge_line(line, cwd, environment, self.world)
        return [request for finding in findings for request in self.requests(finding, line)]

    def dangers_of_exec(
        self, words: Sequence[str], cwd: str, environment: Mapping[str, str], caller: int | None = None
    ) -> list[Request]:
        """`caller` waits in exec, still a copy of its parent. Its stdin may hold a message or an answer."""
        name, has_seen_stdin = program_name(words[0]), False
        peek = functools.cache(lambda: peek_stdin(caller)[0]) if caller else str
        if caller:
            found = judge_exec(
                words, cwd, environment, self.world, None, peek, functools.partial(procfs.arguments, caller)
            )
        else:
            found = judge_exec(words, cwd, environment, self.world)
        if caller and any("stdin" in finding.text_sources.split() for finding in found):
            stdin, has_seen_stdin = peek_stdin(caller)
            found = judge_exec(words, cwd, environment, self.world, stdin)
        if not found and name not in ("git", "rm", "mv"):
            self.note_reading(words[1:])
        requests = [request for finding in found for request in self.requests(finding, spelled(words), has_seen_stdin)]
        if requests and name == "mv":
            arrival = Effect(Kind.EXTERNAL, "write", os.path.realpath(os.path.join(cwd, words[-1])))
            if self.world.zone(arrival.target) == "outside":
                requests[0] = requests[0]._replace(effects=(*requests[0].effects, arrival))
        if name == "git":
            requests += self._protected_files_of_checkout(words, cwd, environment, peek)
        return requests

    def requests(self, finding: Finding, command: str, has_seen_stdin: bool = True) -> Iterator[Request]:
        """One for each path, so that a grant for one folder does not answer for another."""
        policy = self.view.policy
        is_ruled = finding.kind is Kind.DESTRUCTIVE
        rule, tightening = policy.rules.match("destructive", command) if is_ruled else (None, ())
        whole = Request(
            finding.kind,
            finding.action,
            finding.target,
            finding.reason,
            finding.place,
            rule,
            tightening,
            finding.basis,
            finding.effects + self._further_effects(finding),
            finding.loss,
            finding.highlight,
            finding.alternative,
            frozenset([ON_CONNECT] if finding.on_connect or (finding.is_gated and self._has_an_engine()) else ()),
        )
        # Publishing a package or an image has no draft, and meets the stop line alone.
        if self._outbox and (finding.action == "message" or (finding.action == "post" and finding.text_sources)):
            yield from self.outgoing(_draft_of(finding, has_seen_stdin), whole)
        elif finding.target in finding.deletes:
            yield from self._deletes(finding, whole)
        else:
            deletes = tuple(Effect(finding.kind, "delete", path) for path in finding.deletes)
            yield whole._replace(effects=whole.effects + deletes)

    def _deletes(self, finding: Finding, whole: Request) -> Iterator[Request]:
        is_one_file = finding.kind is Kind.STOP_LINE and len(finding.deletes) == 1
        for path in finding.deletes:
            direct = self.world.request("delete", path)
            if is_one_file and direct.kind is Kind.KEY and direct.place == path and self.world.zone(path) == "outside":
                continue  # The call itself raises the key's card, and one card is enough.
            if direct.kind is Kind.OWN:
                yield direct
                continue
            # Removing or moving a folder takes listing it, and whatever would run from it goes with it.
            effects = (Effect(Kind.EXTERNAL, "read", path), Effect(Kind.PROTECTED, "delete", path))
            yield whole._replace(
                target=path,
                place=finding.place or direct.place,
                rule=whole.rule or self.world.labels(path).rules.get((0, "destructive")),
                tightening=whole.tightening + direct.rules_saying("deny"),
                effects=whole.effects + effects,
            )

    def _further_effects(self, finding: Finding) -> tuple[Effect, ...]:
        edits = tuple(effect for effect in covered_by_a_command(self.view.policy, []) if effect.kind is Kind.EDIT)
        if finding.action != "pay":
            return edits
        return edits + tuple(Effect(Kind.STOP_LINE, "connect", host) for host in payment_hosts())

    def _protected_files_of_checkout(
        self, words: Sequence[str], cwd: str, environment: Mapping[str, str], peek: Callable[[], str]
    ) -> Iterator[Request]:
        """Asked before git starts, so that a no does not leave the checkout half done."""
        from ..commands.git.checkout import checkout_changes

        for path in checkout_changes(words, cwd, environment, self.world, peek):
            labels = self.view.policy.paths.labels(path)
            if labels.protected and (request := self.world.request("write", path)).kind is Kind.PROTECTED:
                yield request._replace(effects=(Effect(Kind.PROTECTED, "delete", path),))


def _draft_of(finding: Finding, has_seen_stdin: bool) -> "Draft":
    from ..policy.message_gate import Draft, people_and_rooms

    people, rooms = people_and_rooms(finding.recipients)
    if finding.action == "post" and finding.place:
        rooms = (finding.place,)
    sources = finding.text_sources.split()
    # Blank text more likely comes from an editor, a template or an attachment than from an empty draft.
    is_whole = bool(finding.text.strip()) and (has_seen_stdin or "stdin" not in sources)
    is_reply = finding.is_reply and bool(finding.recipients)  # Recipients that can't be read may be anyone.
    return Draft(finding.action, people, rooms, finding.text, is_whole, is_reply, finding.conversation)
