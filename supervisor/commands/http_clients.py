"""curl, wget, HTTPie and the forges' `api` commands, each read as a web request and matched against rules for hosts."""

import ipaddress
import json
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from .git.repository import forge_repository
from .index import HOSTS
from .invocation import VAGUE, Invocation
from .matching import MAX_TEXT_BYTES, addresses, arguments_of, fits
from .model import Finding
from .rules import CommandRule, ProgramRules, entries_for, shipped_rule

_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_CURL_BODIES = ("--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--json")
_HTTPIE_ITEM = re.compile(r"(.*?)(==|:=@?|=@?|@|:)(.*)", re.DOTALL)
_MAX_BODY_DEPTH = 8


class HttpRequest(NamedTuple):
    method: str
    url: str
    bodies: list[str]  # each is JSON, or form fields
    fields: list[tuple[str, str]]


def curl(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    starts = [0, *(at for at, word in enumerate(call.argv) if word in ("--next", "-:"))]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        arguments = arguments_of(call._replace(argv=call.argv[start:end]), entry)
        bodies = [_inline(call, body) for body in arguments.values(*_CURL_BODIES)]
        fields = [_pair(field) for field in arguments.values("--form", "--form-string")]
        upload = arguments.value("--upload-file")
        sends = (bodies or fields) and not arguments.has("--get")
        method = arguments.value("--request") or ("PUT" if upload else "POST" if sends else "GET")
        for url in [] if arguments.has("--help") else [*arguments.operands, *arguments.values("--url")]:
            if re.match(r"smtps?://", url, re.IGNORECASE) and (to := addresses(arguments.values("--mail-rcpt"))):
                text = call.read(upload, MAX_TEXT_BYTES) or ""
                rule, names = shipped_rule("web", "web-smtp"), ", ".join(to)
                yield rule.finding(names, place=names, recipients=to, text=text, highlight=("--mail-rcpt",))
            else:
                yield from _judge(HttpRequest(method, url, bodies, fields))


def wget(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    bodies = arguments.values("--post-data", "--body-data")
    bodies += [_inline(call, f"@{name}") for name in arguments.values("--post-file", "--body-file")]
    for url in arguments.operands:
        yield from _judge(HttpRequest(arguments.value("--method") or ("POST" if bodies else "GET"), url, bodies, []))


def httpie(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    words = list(arguments.operands)
    method = words.pop(0) if len(words) > 1 and words[0].upper() in _METHODS else ""
    if not words or arguments.has("--offline", "--help"):
        return
    items = [item for word in words[1:] if (item := _HTTPIE_ITEM.match(word)) and item[2] not in (":", "==")]
    bodies = [*arguments.values("--raw"), *filter(None, [call.stdin])]
    url = f"localhost{words[0]}" if re.match(r":(?!//)", words[0]) else words[0].removeprefix("://")
    fields = [(item[1], item[3]) for item in items]
    yield from _judge(HttpRequest(method or ("POST" if fields or bodies else "GET"), url, bodies, fields))


def forge_api(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    if "api" not in call.argv:
        return
    arguments = arguments_of(call, entry)
    if len(arguments.operands) < 2 or arguments.operands[0] != "api" or arguments.has("--help"):
        return
    endpoint = arguments.operands[1]
    if re.search(r"\{owner\}/\{repo\}|:owner/:repo", endpoint):
        repository = forge_repository(call, arguments).partition("/")[2] or f"{VAGUE}owner/repo"
        endpoint = re.sub(r"\{owner\}/\{repo\}|:owner/:repo", lambda _: repository, endpoint)
    base = "gitlab.com/api/v4" if call.argv[0].endswith("glab") else "api.github.com"
    fields = [(name, _inline(call, value)) for name, value in map(_pair, arguments.values("--field", "--raw-field"))]
    bodies = [_inline(call, f"@{name}") for name in arguments.values("--input")]
    method = arguments.value("--method") or ("POST" if fields or bodies else "GET")
    yield from _judge(
        HttpRequest(method, endpoint if "://" in endpoint else f"{base}/{endpoint.lstrip('/')}", bodies, fields)
    )


def _pair(field: str) -> tuple[str, str]:
    name, _, value = field.partition("=")
    return name, value


def _inline(call: Invocation, value: str) -> str:
    return call.read(value[1:], MAX_TEXT_BYTES) or "" if value.startswith("@") else value


def _judge(request: HttpRequest) -> Iterator[Finding]:
    """The user's rules come first, then those for named hosts, then the rule for any host."""
    try:
        parts = urlsplit(request.url if "://" in request.url else f"//{request.url}")
    except ValueError:
        return  # No client can send to it.
    host, path, method = (parts.hostname or "").rstrip("."), unquote(parts.path).rstrip("/"), request.method.upper()
    if VAGUE in host:
        path = request.url
    elif not host:
        return
    users_first = entries_for(HOSTS)[::-1]
    for entry in sorted(users_first, key=lambda entry: entry.hosts == "*"):
        if not fits(host, "|".join(entry.hosts.split())) or (entry.hosts == "*" and _is_local(host)):
            continue
        for rule in entry.rules:
            if method not in rule.methods.split() or not fits(path.lower(), rule.path):
                continue
            fields = [*parse_qsl(parts.query), *request.fields, *(f for body in request.bodies for f in _fields(body))]
            if re.search(rule.body, "\n".join(f"{name}={value}" for name, value in fields)):
                yield _finding(rule, method, host, path, fields)
                return


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _fields(body: str) -> list[tuple[str, str]]:
    try:
        return list(_flatten(json.loads(body), "", 0))
    except (ValueError, RecursionError):
        return parse_qsl(body) or [("", body)]


def _flatten(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    """`{"to": [{"email": "a"}]}` gives `to.email=a`."""
    if isinstance(value, dict | list) and depth < _MAX_BODY_DEPTH:
        for key, inner in value.items() if isinstance(value, dict) else (("", inner) for inner in value):
            yield from _flatten(inner, f"{name}.{key}".strip("."), depth + 1)
    elif value is not None and not isinstance(value, dict | list):
        yield name, str(value)


def _finding(rule: CommandRule, method: str, host: str, path: str, fields: list[tuple[str, str]]) -> Finding:
    def named(globs: str) -> list[str]:
        return [value for name, value in fields if globs and fits(name.lower(), "|".join(globs.split()))]

    recipients = addresses(named(rule.recipients))
    segments = {str(number): segment for number, segment in enumerate(path.split("/"))}
    place = re.sub(r"\{(\d+)\}", lambda found: segments.get(found[1], VAGUE), rule.place) or ", ".join(recipients)
    # A webhook's path is its password, so only a delete shows the path. The network layer knows a payee by its host.
    target = f"{host}{path}".removeprefix(host * (VAGUE in host)) if rule.action == "delete" else place or host
    return rule.finding(
        target,
        place=place or (host if rule.action in ("pay", "delete") else ""),
        highlight=(method, host),
        recipients=recipients,
        text="\n\n".join(named(rule.text)),
        is_reply=bool(named(rule.reply)),
        conversation="".join(named(rule.reply)[:1]),
    )
