"""Telling whether a connect is to a container engine, whose API the gate judges in place of the connect."""

import os
from collections.abc import Sequence

from ..policy import hosts
from ..policy.model import Kind, Request, Source
from ..state.shared_memory import Fact
from .call import Call
from .subjects import WhoseSocket


def at_path(call: Call, request: Request, pinned: bytes) -> bool:
    """Whatever else has such a name stays a way out."""
    path, policy = request.target, call.view.policy
    if request.kind is not Kind.PROTECTED or _is_handed_over(call, request):
        return False
    if path in policy.layout.container_engines:
        return True
    guard, status = policy.paths.labels(path).socket, os.stat(pinned)
    if not guard or guard.style != "containers":
        return False
    socket = WhoseSocket(path, status.st_ino, status.st_ctime_ns)
    if not call.view.shared.facts.has(Fact.SPEAKS, tuple(socket)):
        call.consult_once(socket)
    return call.view.shared.facts.has(Fact.SPEAKS, tuple(socket))


def at_port(call: Call, names: Sequence[str], port: int, requests: Sequence[Request]) -> bool:
    engines = call.view.policy.layout.container_engines
    is_named = any(hosts.matches(engine, name, port) for engine in engines if engine[0] != "/" for name in names)
    return is_named and bool(requests) and not any(_is_handed_over(call, request) for request in requests)


def as_gated(request: Request) -> Request:
    """What is left of the connect itself: a rule that asks or denies."""
    if request.kind not in (Kind.PROTECTED, Kind.NETWORK):
        return request
    kind = Kind.SOCKET if request.action == "socket" else Kind.NETWORK
    return request._replace(
        kind=kind if request.rules_saying("ask", "deny") else Kind.FREE, reason="it is a container engine"
    )


def _is_handed_over(call: Call, request: Request) -> bool:
    """By a rule in the user's own settings, with the exact path or port."""
    verdict = call.view.decide(request, call.asker)
    return request.kind is Kind.PROTECTED and verdict.verdict == "allow" and verdict.source is Source.RULE
