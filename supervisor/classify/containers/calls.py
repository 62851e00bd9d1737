"""Which of the Engine API's calls an HTTP request is."""

import functools
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlencode

from . import fields
from .fields import Json, Malformed

_VERSION = re.compile(r"/v[0-9.]+(?=/)")
_SUBJECTS = {"{name}": r"([\w.-]+)", "{image}": r"([\w./:@\[\]-]+)"}


class ApiRoute(NamedTuple):
    """An entry of `routes` in containers.yaml."""

    act: str = "unknown"
    query: str = ""
    only: dict[str, str] = {}  # noqa: RUF012
    body: str = "none"
    stream: str = ""


class ApiCall(NamedTuple):
    method: str
    version: str  # such as /v1.41, or nothing
    path: str  # with {} for its subject
    subject: str  # the container, image or the like that the path names
    route: ApiRoute
    query: list[tuple[str, str]]
    body: Json
    rights: list[str]  # what is special or unknown in its parameters and fields

    def __str__(self) -> str:
        return f"{self.method} {self.path.replace('{}', self.subject)}"

    @property
    def target(self) -> str:
        path = quote(self.version + self.path.replace("{}", self.subject), "/:@")
        return f"{path}?{urlencode(self.query)}" if self.query else path

    def values(self, name: str) -> list[str]:
        return [value for own, value in self.query if own == name]

    def value(self, name: str) -> str:
        return next(iter(self.values(name)), "")


def call_of(method: str, target: str) -> ApiCall:
    """Without its body."""
    spelled, _, query = target.partition("?")
    try:
        path, pairs = unquote(spelled, errors="strict"), parse_qsl(query, keep_blank_values=True, errors="strict")
    except ValueError as error:
        raise Malformed("its address is not UTF-8") from error
    if not path.startswith("/") or not path.isprintable() or re.search(r"//|/\.\.?(/|$)", path):
        raise Malformed("its path is not a plain one")
    version = found[0] if (found := _VERSION.match(path)) else ""
    path, first = path.removeprefix(version), dict(reversed(pairs))
    pairs = [*(pair for pair in first.items() if not _repeats(pair)), *filter(_repeats, pairs)]
    for pattern, template, route in _routes().get(method, ()):
        if found := pattern.fullmatch(path):
            subject = found[found.lastindex] if found.lastindex else ""
            return ApiCall(method, version, template, subject, route, pairs, {}, [])
    return ApiCall(method, version, path, "", ApiRoute(), pairs, {}, [])


def with_fields(call: ApiCall, content: bytes) -> ApiCall:
    """Judge its parameters and its JSON body. Some clients send each option as both, and the engine reads one."""
    given, route, rights = fields.parsed(content), call.route, list[str]()
    expected, query = {*route.query.split(), *route.only}, []
    for name, value in call.query:
        if name in expected or (value and name not in given):
            query.append((name, value))
        if value and name in route.only and not fields.fits(value, route.only[name]):
            rights.append(fields.right(name, value))
        elif value and name not in expected and name not in given:
            rights.append(fields.right(f"the unknown parameter {name}", value))
    given = {name: value for name, value in given.items() if name not in expected}
    body = fields.judged(given, "none" if route.body == "archive" else route.body, rights.append)
    return call._replace(query=query, body=body, rights=rights)


def _repeats(pair: tuple[str, str]) -> bool:
    return pair[0] in fields.known()["repeated_parameters"]


@functools.cache
def _routes() -> dict[str, list[tuple[re.Pattern[str], str, ApiRoute]]]:
    by_method: dict[str, list[tuple[re.Pattern[str], str, ApiRoute]]] = {}
    for entry in fields.known()["routes"]:
        route = ApiRoute(**{name: value for name, value in entry.items() if name != "requests"})
        for method, path in map(str.split, entry["requests"]):
            pattern = re.compile(re.sub(r"\{\w+\}", lambda found: _SUBJECTS[found[0]], path), re.ASCII)
            by_method.setdefault(method, []).append((pattern, re.sub(r"\{\w+\}", "{}", path), route))
    return by_method
