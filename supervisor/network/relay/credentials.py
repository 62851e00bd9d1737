"""Putting values in place of placeholders, only where credentials go. A host that stores text may publish the rest."""

import base64
import binascii
import json
import os
import re
from http import HTTPStatus
from urllib.parse import quote, quote_from_bytes, unquote_to_bytes

from ...state.known_secrets import KnownSecrets, Secret
from ..http.messages import Refusal, WireRequest, body_of, header

MAX_TOKEN_MESSAGE_BYTES = 256 << 10
_SHORTEST_PASSWORD = 8  # To replace a shorter one would damage ordinary text.
# What these carry is shown or stored, and is never a login.
_TEXT_HEADERS = re.compile(rb"(?i)host|referer|origin|user-agent|content-.*|.*-(?:meta|metadata|tagging)(?:-.*)?")
_BASIC = re.compile(rb"(?i)(basic +)([a-z0-9+/]+=*)")
_TOKEN_PATH = re.compile(rb"(?i)/(?:(?:access[_-]?|refresh[_-]?)?token(?:\.\w+)?|access_tokens|oauth\.v2\.access)/?$")
_CLIENT_FIELDS = ("client_id", "client_secret", "client_assertion", "refresh_token", "assertion", "subject_token")


def is_for_a_token(request: WireRequest) -> bool:
    return bool(_TOKEN_PATH.search(request.target.partition(b"?")[0]))


class Insertion:
    """One request with its values. It is only a draft until each secret in `used` is allowed."""

    def __init__(self, secrets: KnownSecrets, request: WireRequest) -> None:
        self._secrets = secrets
        self.used: dict[str, Secret] = {}  # by placeholder
        self.encodings: dict[bytes, bytes] = {}  # from what the server gets in a Basic login to what the client sent
        self.request = request
        seen = b"\n".join([unquote_to_bytes(request.target), *[value for _, value in request.headers]])
        if secrets.placeholders_in(seen) or b"basic " in seen.lower():
            headers = [(name, self._in_header(name, value)) for name, value in request.headers]
            self.request = request._replace(target=self._in_target(request), headers=headers)
        if request.method == b"POST" and is_for_a_token(request):
            self._into_token_request(request)

    def _reveal(self, text: bytes) -> bytes:
        for secret in self._secrets.placeholders_in(text):
            self.used[secret.placeholder] = secret
            text = text.replace(os.fsencode(secret.placeholder), os.fsencode(secret.plain))
        return text

    def _in_header(self, name: bytes, value: bytes) -> bytes:
        if _TEXT_HEADERS.fullmatch(name):
            return value
        revealed = self._reveal(value)
        if revealed == value and (basic := _BASIC.fullmatch(value)):
            return basic[1] + self._in_login(basic[2])
        if basic := _BASIC.fullmatch(revealed):  # The secret is a whole login, whose password a server may repeat.
            password = _decoded(basic[2]).partition(b":")[2]
            self.encodings |= {password: value.split()[-1]} if len(password) >= _SHORTEST_PASSWORD else {}
        if re.search(rb"[\x00-\x08\n-\x1f\x7f]", revealed) and revealed != value:
            why = f"the secret in the header {name.decode()} holds a line break or the like, which no header can carry"
            raise Refusal(HTTPStatus.BAD_REQUEST, f"stopline: {why}")
        return revealed.strip()

    def _in_login(self, encoded: bytes) -> bytes:
        login = _decoded(encoded)
        if (revealed := self._reveal(login)) == login:
            return encoded
        self.encodings[base64.b64encode(revealed).rstrip(b"=")] = encoded.rstrip(b"=")
        return base64.b64encode(revealed)

    def _in_target(self, request: WireRequest) -> bytes:
        path, mark, query = request.target.partition(b"?")
        plain, host = unquote_to_bytes(path), header(request.headers, b"host")
        if hooks := [each for each in self._secrets.placeholders_in(plain) if _is_webhook(each, host + plain)]:
            for secret in hooks:
                self.used[secret.placeholder] = secret
                # One that came from a URL is spelled for a URL already.
                value = quote_from_bytes(os.fsencode(secret.value), "/:@=,+" + "%?&" * bool(secret.url)).encode()
                for spelling in {secret.placeholder, quote(secret.placeholder, "")}:
                    path = path.replace(spelling.encode(), value)
        return path + mark + self._in_form(query)

    def _in_form(self, form: bytes, names: tuple[str, ...] = ()) -> bytes:
        """Only the fields that change are spelled anew."""
        fields = []
        for field in form.split(b"&"):
            name, equals, value = field.partition(b"=") if b"=" in field else (b"", b"", field)
            plain = unquote_to_bytes(value.replace(b"+", b" "))
            revealed = self._reveal(plain) if not names or name.decode("latin-1") in names else plain
            fields.append(field if revealed == plain else name + equals + quote_from_bytes(revealed, "").encode())
        return b"&".join(fields)

    def _into_token_request(self, request: WireRequest) -> None:
        kind = header(request.headers, b"content-type").lower()
        is_json = b"json" in kind
        if not (is_json or b"urlencoded" in kind):
            return
        content = request.body.peek(MAX_TOKEN_MESSAGE_BYTES)
        if len(content) <= MAX_TOKEN_MESSAGE_BYTES:
            revealed = self._in_json(content) if is_json else self._in_form(content, _CLIENT_FIELDS)
            if revealed != content:
                self.request = self.request._replace(body=body_of(revealed))

    def _in_json(self, content: bytes) -> bytes:
        try:
            fields = json.loads(content)
            texts = {name: fields[name].encode() for name in _CLIENT_FIELDS if isinstance(fields.get(name), str)}
        except (ValueError, RecursionError, AttributeError):
            return content
        changed = {name: os.fsdecode(new) for name, text in texts.items() if (new := self._reveal(text)) != text}
        return json.dumps(fields | changed).encode() if changed else content


def _decoded(encoded: bytes) -> bytes:
    try:
        return base64.b64decode(encoded + b"==")
    except binascii.Error:
        return b""


def _is_webhook(secret: Secret, address: bytes) -> bool:
    """The user's own URL has it in the path, or the secret is named for a webhook, or it is a Telegram bot's."""
    own_path = re.sub(r"^.*?//[^/]*", "", secret.url)
    is_bots = address.startswith(b"api.telegram.org") and f"/bot{secret.placeholder}/".encode() in address
    return secret.placeholder in own_path or "HOOK" in secret.name.upper() or is_bots
