"""One request to a container engine: asking about it, and writing it afresh."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import NamedTuple

from ...classify.classifier import Classifier
from ...classify.containers import cards, compose
from ...classify.containers.builds import Build
from ...classify.containers.calls import ApiCall
from ...classify.containers.fields import Json, written
from ...classify.containers.mounts import MountJudge
from ...policy.grants import CROSSINGS, is_carrying_out
from ...policy.model import Asker, Kind, Request
from ...state.file_secrets import FileSecrets
from ...syntax.image_names import ImageNames
from ..channel import Channel
from ..clients import Clients
from ..http.messages import Body, Headers, Passage, WireRequest, WireResponse, body_of, header
from ..relay.uses import Uses
from .engine import JSON, ApiError, ContainerEngine
from .holdings import Holdings
from .started import MountingContainers

# No other header reaches the engine. With a form's Content-Type, for one, it would take parameters from the body.
_HEADERS = (b"host", b"user-agent", b"sec-websocket-", b"origin", b"x-docker-expose-session-", b"traceparent")


class Context:
    """What the requests of one session to one engine share."""

    def __init__(self, clients: Clients, classifier: Classifier, uses: Uses, engine: ContainerEngine) -> None:
        self.clients, self.uses, self.engine, self.view = clients, uses, engine, clients.view
        self.holdings = Holdings(self.view, clients.approvals.session, engine)
        self.classifier, self.copies = classifier, FileSecrets(uses.secrets)
        self.builds: dict[str, Build | None] = {}  # by BuildKit's reference. None once it has been allowed
        self.asking: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)  # by target
        self.mounting = threading.Lock()
        self.mounts = MountJudge(classifier, self.holdings.is_data_folder)
        self.started = MountingContainers(classifier, self.mounts, clients.approvals.warn)

    def note_if_ended(self, id: str) -> None:
        if id in self.started and not (self.engine.find("containers", id) or {}).get("State", {}).get("Running"):
            self.started.end(id)


class Exchange(NamedTuple):
    context: Context
    call: ApiCall
    sent: WireRequest
    asker: Asker
    client: Channel

    @property
    def engine(self) -> ContainerEngine:
        return self.context.engine

    @property
    def holdings(self) -> Holdings:
        return self.context.holdings

    @property
    def names(self) -> ImageNames:
        return self.engine.names

    def about(self, subject: str) -> "Exchange":
        """By its id, so that no other can take its name after it has been judged."""
        return self._replace(call=self.call._replace(subject=subject))

    def about_own(self, kind: str, if_not: Callable[[Json], Request]) -> "Exchange":
        """By its id, once it is the project's own or else `if_not` has been allowed."""
        told = self.engine.inspect(kind, self.call.subject)
        self.require(*([] if self.holdings.has(told) else [if_not(told)]))
        return self.about(told["Name" if kind == "volumes" else "Id"])

    def image_use(self, image: str, reason: str, compose_project: str = "") -> Request:
        project = compose_project or compose.project_of(self.asker, self.context.classifier.world)
        return cards.image_use(self.context.view.policy, self.engine.address, image, project, reason)

    def require(self, *requests: Request, subject: str = "") -> None:
        """With the call's special rights, as those of `subject`. It is one card."""
        asked = [*requests, *cards.special(subject or str(self.call), self.call.rights)]
        if not (asked := [each for each in asked if not self._is_carried_out(each)]):
            return
        # Compose creates its containers side by side, and the first one's card answers for the others.
        with self.context.asking[asked[0].target]:
            refusal = self.context.clients.refusal(asked, self.asker, lambda: not self.client.has_hung_up())
        if refusal:
            raise ApiError(HTTPStatus.FORBIDDEN, refusal)

    def passage(
        self,
        on_response: Callable[[WireResponse], WireResponse] = lambda same: same,
        logins: Sequence[tuple[bytes, bytes]] = (),
    ) -> Passage:
        route, sent = self.call.route, self.sent
        headers: Headers = [*(each for each in sent.headers if each[0].lower().startswith(_HEADERS)), *logins]
        body = body_of(b"")
        if route.body == "archive":
            headers, body = [*headers, (b"Content-Type", b"application/x-tar")], sent.body
        elif route.body != "none":
            headers, body = [*headers, JSON], body_of(written(self.call.body))
        if route.stream:
            headers += [(b"Connection", b"Upgrade"), (b"Upgrade", route.stream.encode())]
            on_response = on_response if header(sent.headers, b"upgrade") else _as_if_not_upgraded
        return Passage(WireRequest(sent.method, self.call.target.encode(), headers, body), on_response)

    def perform(self, body: Json | None = None) -> WireResponse:
        return self.engine.call(self.call.method, self.call.target, body)

    def _is_carried_out(self, request: Request) -> bool:
        """A yes to `docker push` or `docker volume rm` covers what it sends."""
        view, is_crossing = self.context.view, request.kind is Kind.STOP_LINE and request.action in CROSSINGS
        with view.lock:
            return is_crossing and is_carrying_out(request.action, view.grants, view.policy.autonomy, self.asker)


def _as_if_not_upgraded(response: WireResponse) -> WireResponse:
    """The engine turns to a raw stream whether or not the client asks for that, but says so only if it does."""
    if response.status != HTTPStatus.SWITCHING_PROTOCOLS:
        return response
    headers = [(b"Content-Type", header(response.headers, b"content-type"))]
    return WireResponse(HTTPStatus.OK, headers, Body((), 0), b"OK")
