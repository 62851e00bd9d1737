"""curl, wget, HTTPie and the forges' `api` commands, each read as a web request."""

import re
import shlex
from collections.abc import Iterator

from .git.repository import forge_repository
from .http_requests import Fields, HttpRequest
from .http_rules import judge_request
from .invocation import VAGUE, Invocation
from .launchers import line_calls
from .matching import MAX_TEXT_BYTES, addresses, arguments_of
from .model import Finding
from .rules import ProgramRules, shipped_rule

_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_CURL_BODIES = ("--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--json")
_HTTPIE_ITEM = re.compile(r"(.*?)(==|:=@?|=@?|@|:)(.*)", re.DOTALL)
_CURL_SETTING = re.compile(r'(?m)^[ \t]*+([^\s#=:]++)[ \t=:]*+(?:"((?:\\.|[^"\\\n])*+)|(\S++))?')


def curl(call: Invocation, entry: ProgramRules) -> Iterator[Finding | Invocation]:
    if files := arguments_of(call, entry).given("--config"):
        yield _with_its_settings(call, files[0].word, files[0].value or "")
        return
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


def _with_its_settings(call: Invocation, option: str, file: str) -> Invocation:
    """With the options of a `--config` file in that option's place."""
    text = call.stdin or call.peek_stdin() if file in ("-", "/dev/stdin") else call.read(file, MAX_TEXT_BYTES)
    at, is_attached = call.argv.index(option), option.endswith(file) and option not in ("-K", "--config")
    bundled = option.partition("K")[0] if not option.startswith("--") else "-"
    words = [bundled] if bundled != "-" else []
    for name, quoted, bare in _CURL_SETTING.findall(text or ""):
        value = re.sub(r"\\(.)", r"\1", quoted) or bare
        words += [name if name.startswith("-") else f"--{name}", *[value] * bool(value)]
    return call.child([*call.argv[:at], *words, *call.argv[at + 2 - is_attached :]])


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


def forge(call: Invocation, entry: ProgramRules) -> Iterator[Finding | Invocation]:
    yield from _behind_an_alias(call)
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


def _behind_an_alias(call: Invocation) -> list[Invocation]:
    program, *words = call.argv
    variable, file = ("GLAB", "glab-cli/aliases.yml") if program.endswith("glab") else ("GH", "gh/config.yml")
    usual = call.environment.get("XDG_CONFIG_HOME") or f"{call.world.home}/.config"
    moved = call.environment.get(f"{variable}_CONFIG_DIR")
    text = call.read(f"{moved}/{file.partition('/')[2]}" if moved else f"{usual}/{file}", MAX_TEXT_BYTES) or ""
    if not words or not re.search(rf"(?m)^\s*+{re.escape(words[0])}( \S+)?:", text):
        return []
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader)
        aliases = settings["aliases"] if variable == "GH" else settings
        words = [" ".join(words[:2]), *words[2:]] if " ".join(words[:2]) in aliases else words
        meaning = aliases[words[0]]
        if meaning.startswith("!"):
            return line_calls(call, meaning[1:], words[1:]) if call.foreseen else []
        used = {int(number) for number in re.findall(r"\$([1-9])", meaning)}
        filled = re.sub(r"\$([1-9])", lambda number: words[int(number[1])], meaning)
        rest = [word for at, word in enumerate(words) if at and at not in used]
        return [call.child([program, *shlex.split(filled), *rest])]
    except (yaml.YAMLError, LookupError, TypeError, AttributeError, ValueError):
        return []  # The program finds no such alias either.


def _pair(field: str) -> tuple[str, str]:
    name, _, value = field.partition("=")
    return name, value


def _inline(call: Invocation, value: str) -> str:
    return call.read(value[1:], MAX_TEXT_BYTES) or "" if value.startswith("@") else value


def _judge(call: Invocation, method: str, url: str, bodies: list[str], fields: Fields) -> Iterator[Finding]:
    headers = [_pair(line.replace(":", "=", 1)) for line in call.argv if re.match(r"[\w-]+: ?\S", line)]
    request = HttpRequest(method, url, lambda: bodies, fields, {name.lower(): text.strip() for name, text in headers})
    return judge_request(request, call.world, call.cwd)
