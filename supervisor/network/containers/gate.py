"""Each request to a container engine is read, handed to its act, and written afresh."""

import contextlib
import errno
import functools
import os
import socket
import threading
from collections.abc import Callable
from http import HTTPStatus

from ...base.errors import StoplineError
from ...base.text import counted
from ...base.threads import in_thread
from ...classify.classifier import Classifier
from ...classify.containers import calls, cards
from ...classify.containers.fields import MAX_BODY_BYTES, Malformed
from ...kernel.libc import fail
from ...policy import hosts
from ...policy.model import Mode
from ..channel import Channel
from ..clients import Clients
from ..http import http1
from ..http.messages import Passage, Refusal, WireRequest
from ..relay.relayed import Relayed
from ..relay.uses import Uses
from . import buildkit, containers, creating, images, looking, storage
from .engine import ApiError, ContainerEngine
from .exchange import Context, Exchange

_CLOSING_SECONDS = 5


def unknown(exchange: Exchange) -> Passage:
    exchange.require(cards.unknown(str(exchange.call)))
    return Passage(exchange.sent)


@functools.cache
def act_named(name: str) -> Callable[[Exchange], Passage]:
    modules = (looking, creating, containers, storage, images, buildkit)
    return next((getattr(module, name) for module in modules if hasattr(module, name)), unknown)


class ContainerGate:
    def __init__(self, clients: Clients, classifier: Classifier, uses: Uses) -> None:
        self._clients, self._classifier, self._uses = clients, classifier, uses
        self._contexts: dict[str, Context] = {}  # by the engine's address
        self._lock = threading.Lock()

    def serve(self, relayed: Relayed) -> None:
        context, unused = self._context_for(relayed), [relayed.server]
        http1.serve(
            relayed.client,
            lambda: unused.pop() if unused and not unused[0].is_ready() else context.engine.dial(),
            lambda sent: self._admit(context, sent, relayed),
        )

    def close(self) -> None:
        """An engine that hangs must not keep the session from ending."""
        in_thread(self._name_leftovers).join(_CLOSING_SECONDS)

    def _admit(self, context: Context, sent: WireRequest, relayed: Relayed) -> Passage:
        try:
            call = calls.call_of(sent.method.decode(), sent.target.decode())
            if call.route.act != "unknown":
                content = b"" if call.route.body == "archive" else sent.body.peek(MAX_BODY_BYTES)
                if len(content) > MAX_BODY_BYTES:
                    why = f"stopline: this request is over the limit of {MAX_BODY_BYTES >> 20} MiB"
                    raise ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
                call = calls.with_fields(call, content)
            exchange = Exchange(context, call, sent, relayed.asker, relayed.client)
            if context.view.policy.autonomy.mode is Mode.DRY_RUN and call.method not in ("GET", "HEAD"):
                exchange.require(exchange.image_use(str(call), "it changes something in the container engine"))
            return act_named(call.route.act)(exchange)
        except (Malformed, RecursionError) as error:
            raise ApiError(HTTPStatus.BAD_REQUEST, f"stopline: can't pass this request on: {error}") from error
        except StoplineError as error:
            raise ApiError(HTTPStatus.INTERNAL_SERVER_ERROR, f"stopline: {error}") from error

    def _context_for(self, relayed: Relayed) -> Context:
        name = relayed.names[-1]
        address = hosts.endpoint(name, relayed.port)
        with self._lock:
            if address not in self._contexts:
                engine = ContainerEngine(
                    address, relayed.is_local, relayed.dial if relayed.port else lambda: self._dial(name)
                )
                self._contexts[address] = Context(self._clients, self._classifier, self._uses, engine)
            return self._contexts[address]

    def _dial(self, path: str) -> Channel:
        if os.path.realpath(path) != path or self._classifier.world.made(path):
            fail(errno.ECONNREFUSED)  # It is no longer the engine's socket.
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            return Channel(connection.dup())

    def _name_leftovers(self) -> None:
        for context in list(self._contexts.values()):
            for id in context.started:
                context.started.end(id)
            with contextlib.suppress(OSError, EOFError, Refusal):
                if names := sorted(each["Names"][0].lstrip("/") for each in context.holdings.running()):
                    left = counted(len(names), "container")
                    self._clients.approvals.warn(f"{left} left running; to end that: `docker stop {' '.join(names)}`")
                context.holdings.forget_what_is_gone()
