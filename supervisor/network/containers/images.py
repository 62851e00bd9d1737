"""Getting, making, sending and removing images. Each function is an `act` of containers.yaml."""

import socket
from collections.abc import Sequence

from ...classify.containers import builds, cards, fields
from ...classify.containers.fields import Malformed
from ...kernel import sockets
from ...policy import hosts
from ...policy.model import Request
from ...state.shared_memory import Mark
from ..http.messages import Passage, WireResponse
from . import logins
from .containers import entered
from .creating import note_networks
from .engine import content_of, with_content
from .exchange import Exchange
from .looking import look

_UNNAMED = "an image with no name"


def pull(exchange: Exchange) -> Passage:
    call = exchange.call
    if not (source := call.value("fromImage")):
        image = _new_name(exchange) if call.value("repo") else _UNNAMED
        origin = "an archive" if call.value("fromSrc") == "-" else call.value("fromSrc")
        exchange.require(exchange.image_use(image, f"the engine imports {image} from {origin}"))
        _claim(exchange, [image])
        return exchange.passage()
    image = exchange.names.short(source, call.value("tag"))
    headers = _login_to_fetch(exchange, image, f"the engine downloads {image} from {exchange.names.registry_of(image)}")
    _claim(exchange, [image])
    return exchange.passage(logins=headers)


def ask_registry(exchange: Exchange) -> Passage:
    image = exchange.names.short(exchange.call.subject or exchange.call.value("term"))
    reason = f"the engine asks {exchange.names.registry_of(image)} about {image}"
    return exchange.passage(logins=_login_to_fetch(exchange, image, reason))


def _login_to_fetch(exchange: Exchange, image: str, reason: str) -> Sequence[tuple[bytes, bytes]]:
    return logins.with_login(exchange, image, exchange.image_use(image, reason), *_forbidden(exchange, image))


def log_in(exchange: Exchange) -> Passage:
    body = exchange.call.body
    registry = exchange.names.registry_at(fields.typed(body.get("serveraddress"), str, "serveraddress"))
    login = logins.revealed(exchange, body, registry)
    exchange.require(_reaching(exchange, registry), *login.requests(exchange))
    login.record(exchange)
    body |= login.fields

    def concealed(response: WireResponse) -> WireResponse:
        if login.used and (token := (told := content_of(response)).get("IdentityToken")):
            issued = exchange.context.uses.secrets.add_issued(token, login.used[0])
            return with_content(response, told | {"IdentityToken": issued.placeholder})
        return response

    return exchange.passage(concealed)


def push(exchange: Exchange) -> Passage:
    image = exchange.names.short(exchange.call.subject, exchange.call.value("tag"))
    return exchange.passage(logins=logins.with_login(exchange, image, *_pushing(exchange, [image])))


def tag(exchange: Exchange) -> Passage:
    exchange.require(*_replacing(exchange, [_new_name(exchange)]))
    return exchange.passage()


def commit(exchange: Exchange) -> Passage:
    call = exchange.call
    names = [_new_name(exchange)] if call.value("repo") else []
    id = entered(exchange.about(call.value("container")), *_replacing(exchange, names)).call.subject
    query = [(name, id if name == "container" else value) for name, value in call.query]
    return exchange._replace(call=call._replace(query=query)).passage()


def save(exchange: Exchange) -> Passage:
    names = [exchange.names.short(name) for name in (exchange.call.subject, *exchange.call.values("names")) if name]
    others = [name for name in names if not exchange.holdings.made.has("image", name)]
    exchange.require(*(exchange.image_use(name, f"it copies all the files of {name}") for name in others))
    return exchange.passage()


def load(exchange: Exchange) -> Passage:
    use = exchange.image_use("images from an archive", "")
    exchange.require(use._replace(reason="the engine loads them, and they may take the names of images that you have"))
    return exchange.passage()


def remove_image(exchange: Exchange) -> Passage:
    name, holdings = exchange.names.short(exchange.call.subject), exchange.holdings
    is_own = holdings.made.has("image", name) or holdings.has_image(exchange.engine.inspect("images", name))
    exchange.require(*([] if is_own else [cards.deleting(f"the image {name}")]))
    return exchange.passage()


def build(exchange: Exchange) -> Passage:
    call = exchange.call
    is_upload = call.value("version") == "2" and call.value("buildid").startswith("upload-request:")
    if is_upload and not exchange.engine.is_podman:
        return look(exchange)  # It only brings the files for a build that is judged by its own request.
    if (network := call.value("networkmode")) not in ("", "default", "none", "bridge"):
        note_networks(exchange, [network])
    require_build(exchange, builds.of_call(call))
    return exchange.passage(logins=logins.for_a_build(exchange))


def require_build(exchange: Exchange, wanted: builds.Build) -> None:
    names, pushed = ([*map(exchange.names.short, each)] for each in (wanted.images, wanted.pushed))
    image = next(iter(names), _UNNAMED)
    reason = f"the engine builds {image} outside the sandbox, and {cards.UNGUARDED}"
    exchange = exchange._replace(call=exchange.call._replace(rights=[*exchange.call.rights, *wanted.rights]))
    more = [*_replacing(exchange, names[1:]), *_pushing(exchange, pushed)]
    exchange.require(exchange.image_use(image, reason), *more, subject=f"a build of {image}")
    _claim(exchange, names[:1])


def _new_name(exchange: Exchange) -> str:
    return exchange.names.short(exchange.call.value("repo"), exchange.call.value("tag"))


def _claim(exchange: Exchange, names: Sequence[str]) -> None:
    for name in set(names) - {_UNNAMED}:
        exchange.holdings.claim_image(name)


def _replacing(exchange: Exchange, names: Sequence[str]) -> list[Request]:
    if not all(names):
        raise Malformed("it names no image")
    taken = [name for name in names if not exchange.holdings.claim_image(name)]
    return [exchange.image_use(name, f"it takes the name {name} from an image that you have") for name in taken]


def _pushing(exchange: Exchange, images: Sequence[str]) -> list[Request]:
    public = [image for image in images if not _is_the_sessions(exchange, exchange.names.registry_of(image))]
    return [each for image in public for each in (cards.pushing(image), *_forbidden(exchange, image))]


def _is_the_sessions(exchange: Exchange, registry: str) -> bool:
    host, port = hosts.split_endpoint(registry)
    if not (exchange.engine.is_local and port and port < 1 << 16 and host in ("localhost", "127.0.0.1")):
        return False
    inode = sockets.receiver_inode(socket.SOCK_STREAM, socket.inet_aton("127.0.0.1"), port)
    return exchange.context.view.shared.marks.has(Mark.SOCKET, inode)


def _reaching(exchange: Exchange, registry: str) -> Request:
    host, port = hosts.split_endpoint(registry)
    return exchange.context.view.policy.hosts.request(host, port or 443)


def _forbidden(exchange: Exchange, image: str) -> list[Request]:
    """The card for an image stands for its registry too, but a `network` rule that denies it holds."""
    request = _reaching(exchange, exchange.names.registry_of(image))
    return [request] if request.rules_saying("deny") else []
