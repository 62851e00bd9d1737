"""curl, wget, HTTPie and the forges' `api` commands, each read as a web request."""

import re
from collections.abc import Iterator

from .git.repository import forge_repository
from .http_requests import Fields, HttpRequest
from .http_rules import judge_request
from .invocation import VAGUE, Invocation
from .matching import MAX_TEXT_BYTES, addresses, arguments_of
from .model import Finding
from .rules import ProgramRules, shipped_rule

_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_CURL_BODIES = ("--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--json")
_HTTPIE_ITEM = re.compile(r"(.*?)(==|:=@?|=@?|@|:)(.*)", re.DOTALL)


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
                yield from _judge(call, method, url, bodies, fields)


def wget(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    arguments = arguments_of(call, entry)
    bodies = arguments.values("--post-data", "--body-data")
    bodies += [_inline(call, f"@{name}") for name in arguments.values("--post-file", "--body-file")]
    for url in arguments.operands:
        yield from _judge(call, arguments.value("--method") or ("POST" if bodies else "GET"), url, bodies, [])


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
    yield from _judge(call, method or ("POST" if fields or bodies else "GET"), url, bodies, fields)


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
    yield from _judge(call, method, endpoint if "://" in endpoint else f"{base}/{endpoint.lstrip('/')}", bodies, fields)


def _pair(field: str) -> tuple[str, str]:
    name, _, value = field.partition("=")
    return name, value


def _inline(call: Invocation, value: str) -> str:
    return call.read(value[1:], MAX_TEXT_BYTES) or "" if value.startswith("@") else value


def _judge(call: Invocation, method: str, url: str, bodies: list[str], fields: Fields) -> Iterator[Finding]:
    headers = [_pair(line.replace(":", "=", 1)) for line in call.argv if re.match(r"[\w-]+: ?\S", line)]
    request = HttpRequest(method, url, lambda: bodies, fields, {name.lower(): text.strip() for name, text in headers})
    return judge_request(request, call.world, call.cwd)
