"""A web request, be it from a command line, a tool call or the wire, and what can be read from it."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from .invocation import VAGUE

MAX_BODY_BYTES = 1 << 20  # No more of a body is read.
_MAX_BODY_DEPTH = 8
_MAX_GRAPHQL_TOKENS = 20_000

Fields = list[tuple[str, str]]


class RefUpdate(NamedTuple):
    old: str
    new: str
    ref: str


class HttpRequest:
    """Its body is fetched only once a rule needs it."""

    def __init__(
        self,
        method: str,
        url: str,
        bodies: Callable[[], Sequence[str]] = tuple,
        fields: Sequence[tuple[str, str]] = (),
        headers: Mapping[str, str] = {},
    ) -> None:
        """Each body is JSON, form fields or text. The headers' names are in lower case."""
        try:
            parts = urlsplit(url if "://" in url else f"//{url}")
        except ValueError:
            parts = urlsplit("")  # No client can send to it.
        override = headers.get("x-http-method-override", "").upper()
        # A server may ignore the header, so it can only make a request graver.
        self.method = override if override == "DELETE" else method.upper()
        self.host, self.query = (parts.hostname or "").rstrip("."), parts.query
        # Servers take //a/./b for /a/b.
        path = posixpath.normpath("/" + unquote(parts.path).lstrip("/")).rstrip("/")
        self.path = url if VAGUE in self.host else path
        self._fetch, self._given, self._headers = bodies, fields, headers
        # Python 3.11's cached_property would make all requests wait for one slow body.
        self._fetched: Sequence[str] | None = None
        self._fields: Fields | None = None

    def _bodies(self) -> Sequence[str]:
        if self._fetched is None:
            self._fetched = self._fetch()
        return self._fetched

    @property
    def fields(self) -> Fields:
        if self._fields is None:
            query = parse_qsl(self.query, keep_blank_values=True)
            self._fields = [*query, *self._given, *(field for body in self._bodies() for field in _fields_of(body))]
        return self._fields

    @property
    def spelled(self) -> str:
        """A line `name=value` for each field, and `name:` for each header."""
        return "\n".join([*map("=".join, self.fields), *(f"{name}:" for name in self._headers)])

    @property
    def is_cut(self) -> bool:
        return any(len(body) > MAX_BODY_BYTES for body in self._bodies())

    @property
    def operations(self) -> list[str]:
        """The GraphQL mutations or the AWS action that it names."""
        if target := self._headers.get("x-amz-target"):
            return [target.rpartition(".")[2]]
        if self.query.partition("&")[0] in ("delete", "delete="):
            return ["DeleteObjects"]  # S3's
        if "graphql" in self.path.lower():
            texts = [value for name, value in self.fields if name.rpartition(".")[2] in ("query", "")]
            return [name for text in texts if "mutation" in text for name in _mutations_in(text)]
        is_for_aws = self.host.endswith(".amazonaws.com") or self._headers.get("authorization", "").startswith("AWS4-")
        is_form = "urlencoded" in self._headers.get("content-type", "urlencoded" if self.method == "POST" else "")
        fields = self.fields if is_for_aws and is_form else parse_qsl(self.query) if is_for_aws else []
        return [value for name, value in fields if name == "Action"]

    @property
    def ref_updates(self) -> list[RefUpdate]:
        """What a git push asks for, in the packet lines before its pack (gitprotocol-pack(5))."""
        updates = []
        for body in self._bodies():
            at = 0
            while re.fullmatch(r"[0-9a-fA-F]{4}", body[at : at + 4]) and (size := int(body[at : at + 4], 16)) > 4:
                words = body[at + 4 : at + size].partition("\0")[0].split()
                if len(words) == 3 and all(re.fullmatch(r"[0-9a-fA-F]{40,64}", word) for word in words[:2]):
                    updates.append(RefUpdate(*words))
                at += size
        return updates


def _fields_of(body: str) -> Fields:
    try:
        return list(_flatten(json.loads(body), "", 0))
    except (ValueError, RecursionError):
        is_form = re.match(r"[\w.%\[\]+-]*=", body)
        return parse_qsl(body) if is_form else [("", body)]


def _flatten(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    """`{"to": [{"email": "a"}]}` gives `to.email=a`."""
    if isinstance(value, dict | list) and depth < _MAX_BODY_DEPTH:
        for key, inner in value.items() if isinstance(value, dict) else (("", inner) for inner in value):
            yield from _flatten(inner, f"{name}.{key}".strip("."), depth + 1)
    elif value is not None and not isinstance(value, dict | list):
        yield name, str(value)


def _mutations_in(document: str) -> list[str]:
    """By their own names, whatever alias or fragment they are behind."""
    from graphql import GraphQLError, parse
    from graphql.language import ast

    try:
        definitions = parse(document, no_location=True, max_tokens=_MAX_GRAPHQL_TOKENS).definitions
    except (GraphQLError, RecursionError):
        return re.findall(r"\w+", document.partition("mutation")[2])  # Any word may be one.
    fragments = {each.name.value: each for each in definitions if isinstance(each, ast.FragmentDefinitionNode)}
    pending = [
        each.selection_set
        for each in definitions
        if isinstance(each, ast.OperationDefinitionNode) and each.operation is ast.OperationType.MUTATION
    ]
    names = []
    while pending:
        for selected in pending.pop().selections:
            if isinstance(selected, ast.FieldNode):
                names.append(selected.name.value)
            elif isinstance(selected, ast.InlineFragmentNode):
                pending.append(selected.selection_set)
            elif isinstance(selected, ast.FragmentSpreadNode) and selected.name.value in fragments:
                pending.append(fragments.pop(selected.name.value).selection_set)
    return names
