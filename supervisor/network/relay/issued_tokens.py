"""The tokens that a server gives out for a secret, by OAuth or by AWS's STS. They are as good as the secret."""

import json
import os
import re
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import quote, unquote

from ..http.messages import Body, Refusal, WireResponse, body_of, without
from .credentials import MAX_TOKEN_MESSAGE_BYTES
from .scrubbing import encoding_of, inflated

# An ID token stays, since clients check its signature.
_NAMES = r"access_token|refresh_token|accessToken|refreshToken|token|SecretAccessKey|SessionToken"
# (a pattern whose first group is a token; how to read it; how to spell its placeholder)
_FORMATS: tuple[tuple[str, Callable[[str], str], Callable[[str], str]], ...] = (
    (rf'"(?:{_NAMES})"\s*:\s*"((?:[^"\\]|\\.){{12,}}+)"', lambda text: json.loads(f'"{text}"'), str),
    (rf"(?:^|&)(?:{_NAMES})=([^&\s]{{12,}}+)", unquote, lambda text: quote(text, "")),
    (rf"<(?:{_NAMES})>\s*+([^<\s]{{12,}}+)", str, str),
)


def concealed(response: WireResponse, placeholder_for: Callable[[str], str]) -> WireResponse:
    body = Body(inflated(response.body), None) if encoding_of(response) else response.body
    if len(content := body.peek(MAX_TOKEN_MESSAGE_BYTES)) > MAX_TOKEN_MESSAGE_BYTES:
        limit = f"{MAX_TOKEN_MESSAGE_BYTES >> 10} KiB"
        raise Refusal(HTTPStatus.BAD_GATEWAY, f"stopline: a response with tokens may hold at most {limit}")
    text = os.fsdecode(content)
    for pattern, read, spell in _FORMATS:
        for found in reversed(list(re.finditer(pattern, text))):
            text = text[: found.start(1)] + spell(placeholder_for(read(found[1]))) + text[found.end(1) :]
    return response._replace(headers=without(response.headers, b"content-encoding"), body=body_of(os.fsencode(text)))
