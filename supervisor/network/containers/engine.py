"""The gate's own calls to a container engine, and its own answers to a client."""

import contextlib
import http.client
import json
from collections.abc import Callable, Iterator
from functools import cached_property
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import quote

from ...classify.containers.fields import Json, written
from ...syntax.image_names import ImageNames, hosts_at
from ..channel import PIECE_BYTES, Channel
from ..http.messages import Body, Refusal, WireResponse, body_of, without

JSON = (b"Content-Type", b"application/json")
_MAX_ANSWER_BYTES = 256 << 20


class EngineReply(Refusal):
    """A response that the gate has got from the engine itself."""

    def __init__(self, response: WireResponse) -> None:
        super().__init__(HTTPStatus.OK, "")
        self._response = response

    def response(self) -> WireResponse:
        return self._response


class ApiError(Refusal):
    def response(self) -> WireResponse:
        return with_content(super().response()._replace(headers=[JSON]), {"message": self.text})


def content_of(response: WireResponse) -> Any:
    """The response can still be passed on."""
    if len(content := response.body.peek(_MAX_ANSWER_BYTES)) <= _MAX_ANSWER_BYTES:
        with contextlib.suppress(ValueError):
            return json.loads(content)
    raise ApiError(HTTPStatus.BAD_GATEWAY, "stopline: the container engine's answer is not JSON, or is too long")


def with_content(response: WireResponse, content: Any) -> WireResponse:
    return response._replace(body=body_of(json.dumps(content).encode() + b"\n"))


class ContainerEngine:
    def __init__(self, address: str, is_local: bool, dial: Callable[[], Channel]) -> None:
        self.address, self.is_local, self.dial = address, is_local, dial

    def call(self, method: str, target: str, body: Json | IO[bytes] | None = None) -> WireResponse:
        """It returns with the response's head, whatever the client does meanwhile."""
        connection = http.client.HTTPConnection("engine", blocksize=PIECE_BYTES)
        connection.sock = self.dial().socket
        kind = "application/json" if isinstance(body, dict) else "application/x-tar"
        headers = {"Connection": "close"} | ({} if body is None else {"Content-Type": kind})
        try:
            with contextlib.suppress(BrokenPipeError):  # It may have answered before it has read everything.
                connection.request(method, target, written(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
        except http.client.HTTPException as error:
            connection.close()
            raise ApiError(HTTPStatus.BAD_GATEWAY, "stopline: the container engine's answer is not HTTP") from error

        def pieces() -> Iterator[bytes]:
            with contextlib.closing(connection), response:
                try:
                    yield from iter(lambda: response.read1(PIECE_BYTES), b"")
                except http.client.HTTPException as error:
                    raise EOFError from error

        told = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in response.getheaders()]
        answer = Body(pieces(), response.length)
        return WireResponse(response.status, without(told, b"connection"), answer, response.reason.encode("latin-1"))

    def get(self, target: str) -> Any:
        """If the engine has no such thing, its error goes to the client."""
        if (response := self.call("GET", target)).status != HTTPStatus.OK:
            raise EngineReply(response)
        return content_of(response)

    def inspect(self, kind: str, name: str) -> Json:
        """`kind` is containers, exec, images, networks or volumes."""
        suffix = "" if kind in ("networks", "volumes") else "/json"
        return dict(self.get(f"/{kind}/{quote(name, '/:@' * (kind == 'images'))}{suffix}"))

    def find(self, kind: str, name: str) -> Json | None:
        try:
            return self.inspect(kind, name)
        except EngineReply as reply:
            if reply.response().status != HTTPStatus.NOT_FOUND:
                raise
            return None

    @cached_property
    def names(self) -> ImageNames:
        return ImageNames(hosts_at(self.get("/info").get("IndexServerAddress") or "the-default-registry")[0])

    @cached_property
    def is_podman(self) -> bool:
        return any(name.lower() == b"libpod-api-version" for name, _ in self.call("HEAD", "/_ping").headers)
