"""Where the secrets are in a key file, by its `style` in profiles/keys.yaml.

Settings come in too many formats to parse each, and a copy must keep every byte that is no secret. So apart from .env
files, they are all read as names that are followed by values.
"""

import bisect
import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..base.secrets import BUNDLER_HOST, has_secret, is_secret_name, looks_random, passed_as_options, shaped_spans
from .env_files import pieces
from .image_names import hosts_at
from .secret_values import is_called_secret, is_harmless

_compiled = functools.cache(re.compile)

_NAME = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)'|(?<![\w./@:-])((?:[\w./@-]|:(?=[\w/]))++))"""
# It runs to the end of its line, or to a comment or the next name.
_BARE = r"""[^\s{\[|>](?:(?!,[ \t]*+["']?[\w-]++["']?[ \t]?[:=][ \t"])\S|[ \t]++(?![#\s]|[A-Z_]++=|$))*+"""
_VALUE = rf"""(?:"{{3}}(?s:(.*?))(?:"{{3}}|\Z)|"((?:\\.|[^"\\\n])*+)"|'([^'\n]*+)'|({_BARE}))"""
# Only Yarn 1 has nothing but a space between the two.
_SEPARATOR = r"""(?:[ \t]*+(?:=>?|(?<="):|:(?!\w))[ \t]*+|(?<=")[ \t]++(?="))"""
_JSON_SCALAR = r"""(?:(?<=":)|(?<=": ))(-?\d[\d.]*+|true|false|null)(?=\s*+[,}\]])"""
_PAIR = rf"{_NAME}{_SEPARATOR}(?:{_JSON_SCALAR}|{_VALUE})"
_URL = r"""(?<![\w+.-])[A-Za-z][\w+.:-]{0,30}://[^\s"'<>]++"""
_SECRET_TAG = r"(?i)<(?P<name>[\w.-]*?(?:password|passphrase|token|secret|key))>\s*+"
# Logins whose name does not say so. (Text that must be there, a pattern with the `name` and `value`.)
_LOGINS = (
    ("</", _SECRET_TAG + r"(?P<value>[^<]*[^<\s])"),
    ("<![CDATA[", _SECRET_TAG + r"<!\[CDATA\[(?P<value>.{,300}?)]]>"),
    ("</value>", r"<name>(?P<name>[\w-]*(?:Token|Authorization|Key))</name>\s*+<value>(?P<value>[^<]++)"),
    ("BUNDLE_", rf"""(?m)^(?P<name>{BUNDLER_HOST}): ["']?"""
                r"""(?:[a-z][a-z_.@-]*+\d{0,2}:)?(?P<value>[^"'\r\n]++)"""),
    (" ", r"""(?mi)^[ \t]*+"?(?P<name>[^\s"#;=<]*?(?:_auth|_authtoken|[._]password))"?[ \t]++"?"""  # Yarn 1, Gradle
          r"""(?P<value>[^\s"=:][^\s"]*+)"?[ \t\r]*+$"""),
    ("u", r"""(?m)^[ \t]*+-{0,2}(?P<name>[uU]|user|proxy-user)[ \t=:]++["']?[^\s:"']*+:(?P<value>[^"'\r\n]++)"""),
    ("bearer", r"""(?m)^[ \t]*+-{0,2}(?P<name>oauth2-bearer)[ \t=:]++["']?(?P<value>[^"'\s]++)"""),
    ("eader", r"""(?i)header[ \t=:]++["']?(?P<name>[\w-]++): ?(?:(?:bearer|basic|token) )?(?P<value>[^"'\r\n]++)"""),
    ("define", r"""define\( ?'(?P<name>\w*?(?:PASSWORD|SECRET|TOKEN|_KEY|_SALT))', ?'(?P<value>[^'\n]++)"""),  # PHP
    (' value="', r'(?i)(?:key|name)="(?P<name>[\w.:-]*?(?:password|secret|token|apikey))" value="(?P<value>[^"]++)'),
    ("npmAuthIdent", r"""(?P<name>npmAuthIdent): ["']?(?:[\w.@-]++:)?(?P<value>[^"'\s]++)"""),
    ("password=", r"""[ "](?P<name>password)=(?!\$|\\?")(?P<value>[^\s;&"'\\]++)"""),  # in a credential helper
)  # fmt: skip
_NETRC = r'(?<!\S)(?:machine\s++(\S++)|(default)(?!\S)|login\s++(\S++)|(?:password|account)\s++(?:"([^"]*+)"|(\S++)))'
_YAML_BLOCK = r"""(?m)^( *+)["']?([\w.-]++)["']?: ++[|>][-+]?\r?\n\1 ++(.*+(?:\n\1 .*+)*+)"""
_WRAPPED = (
    r"""(?m)^( *+)["']?([\w.-]++)["']? ?[:=] *+(?:[|>][-+]?|\\)?\r?\n"""
    r"""\1 ++([^\s:#\[{-][^\s:]*+(?:\r?\n\1 ++[^\s:]++(?=\r?$))*+)\r?$"""
)
_NO_VALUES = r"(?m)^[ \t]*+(?:[#;].*|\[[\w .:/@-]++\][ \t\r]*+$)"  # comments and headings
_REGISTRY_FIELD = r'(?i)"(auth|password|identitytoken|registrytoken)"\s*+:\s*+"((?:\\.|[^"\\])++)"'
_CLUSTER_DATA = r"(?m)^(?:data|stringData):\r?\n(?: .*+\n?)++"
_PGPASS = r"(?m)^(?:(?:\\.|[^:\\\n])*+:){4}([^\r\n]++)"


class SecretField(NamedTuple):
    start: int
    end: int
    name: str
    hosts: tuple[str, ...] = ()  # where it belongs, if the file says so
    is_used: bool = True  # It is a value, and not in a comment or in what could not be parsed.
    is_pair: bool = False  # It is USER:PASSWORD in base64.


def secret_fields(style: str, text: str) -> list[SecretField]:
    """In their order. A field may be a whole URL or header, of which only a part is secret."""
    found: list[SecretField] = []
    for field in (field for finder in _FINDERS[style] for field in finder(text)):
        at = bisect.bisect(found, field)
        is_apart = all(other.end <= field.start or field.end <= other.start for other in found[max(at - 1, 0) : at + 1])
        if is_apart and field.start < field.end:  # Of two that overlap, the first finder's stands.
            found.insert(at, field)
    return found


def _pairs(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _compiled(_PAIR).finditer(text):
        yield match[1] or match[2] or match[3], *match.span(match.lastindex or 0)


def _field_of(name: str, start: int, end: int) -> SecretField:
    registry = _compiled(r"//([^/]++).*:(\w++)").fullmatch(name)
    return SecretField(start, end, registry[2], (registry[1].lower(),)) if registry else SecretField(start, end, name)


def _called_secret(text: str) -> Iterator[SecretField]:
    for name, start, end in _pairs(text):
        is_public = name.lower() in ("signingkey", "key", "keys")  # git's is an id, and the others may be anything.
        if not is_public and is_secret_name(name.rpartition(":")[2]) and is_called_secret(name, text[start:end]):
            yield _field_of(name, start, end)


def _wrapped(text: str) -> Iterator[SecretField]:
    """A value that starts on the line below its name."""
    for match in _compiled(_WRAPPED).finditer(text):
        if is_secret_name(match[2]) and is_called_secret(match[2], match[3]):
            yield SecretField(*match.span(3), match[2])


def _logins(text: str) -> Iterator[SecretField]:
    for sign, pattern in _LOGINS:
        for match in _compiled(pattern).finditer(text) if sign in text else ():
            is_plain_header = sign == "eader" and not (is_secret_name(match["name"]) or looks_random(match["value"]))
            if not is_plain_header and is_called_secret("password", match["value"]):
                yield SecretField(*match.span("value"), match["name"])


def _in_commands(text: str) -> Iterator[SecretField]:
    """As in `curl -u me:PASSWORD`. Such short options also take ports and paths."""
    for start, end in passed_as_options(text):
        if _is_odd_word(text[start:end]) and is_called_secret("password", text[start:end]):
            yield SecretField(start, end, "a password in a command")


def _urls(text: str) -> Iterator[SecretField]:
    for match in _compiled(_URL).finditer(text) if "://" in text else ():
        if has_secret(match[0]) or _compiled(r"(?i)[?&]\w*?(?:token|key|secret)=[^$&]").search(match[0]):
            host = _compiled(r"://(?:[^/]*@)?([^/:?;]*+)").search(match[0])
            yield SecretField(*match.span(), f"the login for {host[1] if host else ''}")


def _shaped(text: str) -> Iterator[SecretField]:
    return (SecretField(start, end, "a token") for start, end in sorted(shaped_spans(text)))


def _private_keys(text: str) -> Iterator[SecretField]:
    return (field._replace(name="a private key") for field in _shaped(text) if text.endswith("-----", 0, field.start))


def _in_prose(text: str, start: int, end: int) -> Iterator[SecretField]:
    """An old secret is often commented out, or noted beside the new one."""
    line = text[start:end]
    values = [(first, last) for name, first, last in _pairs(line) if _is_noted_value(name, line, first, last)]
    words = [word.span() for word in _compiled(r"\S++").finditer(line) if _is_odd_word(word[0])]
    return (SecretField(start + first, start + last, "a comment", is_used=False) for first, last in values + words)


def _is_noted_value(name: str, line: str, start: int, end: int) -> bool:
    is_setting = line[:start].rstrip("\"' \t").endswith("=")
    return not is_harmless(name, line[start:end]) if is_setting else is_called_secret(name, line[start:end])


def _is_odd_word(word: str) -> bool:
    is_like_password = _compiled(r"(?=\D*+\d)[A-Za-z][^\s/.:=]{7,}+").fullmatch(word) and not word.isupper()
    return bool(is_like_password) or looks_random(word) or has_secret(word)


def _in_env_file(text: str) -> Iterator[SecretField]:
    for start, end, name, _, is_comment in pieces(text):
        if is_comment:
            yield from _in_prose(text, start, end)
        elif not name:
            yield SecretField(start, end, "a line that can't be parsed", is_used=False)
        elif not is_harmless(name, text[start:end]):
            yield SecretField(start, end, name)


def _in_doubt(text: str) -> Iterator[SecretField]:
    """Each value, and each word outside the values, that is not plainly harmless."""
    for block in _compiled(_YAML_BLOCK).finditer(text):
        yield SecretField(block.start(3), block.start(3) + len(block[3].rstrip()), block[2])
    for comment in _compiled(r"(?m)^[ \t]*+[#;].*").finditer(text):
        yield from _in_prose(text, *comment.span())
    # With spaces in place of all that has been judged, what is left stays at its position.
    rest, done = _compiled(_NO_VALUES).sub(lambda match: " " * len(match[0]), text), 0
    for name, start, end in _pairs(rest):
        # A placeholder for a number would spoil JSON, so there only its name can put it in doubt.
        is_number = text[start:end].isdigit() and _compiled(_JSON_SCALAR).match(text, start)
        if not is_harmless(name, "2" if is_number else text[start:end]):
            yield _field_of(name, start, end)
        yield from _loose_words(rest, done, start)
        done = end
    yield from _loose_words(rest, done, len(rest))


def _loose_words(text: str, start: int, end: int) -> Iterator[SecretField]:
    for word in _compiled(r"""[^\s"',\[\]{}]++(?=(["']?[ \t]*+[:=])?)""").finditer(text, start, end):
        is_name = word[1] or word[0][-1] in ":=" or _compiled(r"(?:[A-Z]*+_)?[a-z_]++[\d.]{0,4}").fullmatch(word[0])
        if looks_random(word[0]) or not (is_name or is_harmless("", word[0])):
            yield SecretField(*word.span(), "a value")


def _of_forge_hosts(text: str) -> Iterator[SecretField]:
    """gh's and glab's tokens stand below their host's name."""
    headings = list(_compiled(r"(?m)^ *+([a-z0-9-]++(?:\.[a-z0-9-]++)++(?::\d++)?):[ \t\r]*+$").finditer(text))
    for field in _called_secret(text):
        host = next((heading[1] for heading in reversed(headings) if heading.start() < field.start), None)
        yield field._replace(hosts=(host, f"*.{host}") if host else ())


def _of_registries(text: str) -> Iterator[SecretField]:
    """In Docker's settings, each login is an object under its registry's address."""
    for login in _compiled(r'"([^"\n]++)"\s*+:\s*+\{((?:[^{}"]|"(?:\\.|[^"\\])*+")*+)\}').finditer(text):
        hosts = hosts_at(login[1])
        for field in _compiled(_REGISTRY_FIELD).finditer(text, *login.span(2)):
            name, is_pair = f"the login for {hosts[0]}", field[1].lower() == "auth"
            yield SecretField(*field.span(2), name, hosts, is_pair=is_pair)


def _in_netrc(text: str) -> Iterator[SecretField]:
    host = ""
    for item in _compiled(_NETRC).finditer(text):
        if item[1] or item[2]:
            host = (item[1] or "").lower()
        elif not item[3] or looks_random(item[3]):
            yield SecretField(
                *item.span(item.lastindex or 0), f"the login for {host or 'any host'}", (host,) * bool(host)
            )


def _in_a_found_netrc(text: str) -> Iterator[SecretField]:
    return _in_netrc(text) if text.startswith("machine ") else iter(())


def _of_a_cluster(text: str) -> Iterator[SecretField]:
    """All that a Kubernetes Secret holds is secret, whatever its name."""
    for block in _compiled(_CLUSTER_DATA).finditer(text) if "kind: Secret" in text else ():
        for item in _compiled(r"""(?m)^ ++([\w.-]++): ++["']?([\w+/=-]{8,}+)["']?\r?$""").finditer(text, *block.span()):
            yield SecretField(*item.span(2), item[1])


def _in_pgpass(text: str) -> Iterator[SecretField]:
    return (SecretField(*line.span(1), "a PostgreSQL password") for line in _compiled(_PGPASS).finditer(text))


def _in_comments(text: str) -> Iterator[SecretField]:
    for comment in _compiled(r"(?m)^[ \t]*+#.*").finditer(text):
        yield from _in_prose(text, *comment.span())


_IN_SETTINGS = (_private_keys, _logins, _called_secret, _wrapped, _urls, _in_commands, _shaped)
_FINDERS: dict[str, tuple[Callable[[str], Iterator[SecretField]], ...]] = {
    "env": (_in_env_file,),
    "values": (_private_keys, _in_doubt, _shaped),
    "logins": (_private_keys, _called_secret, _urls, _in_doubt, _shaped),
    "forge": (_of_forge_hosts, _shaped),
    "registry": (_of_registries, _called_secret, _urls, _shaped),
    "netrc": (_in_netrc, _in_comments),
    "pgpass": (_in_pgpass, _in_comments),
    "named": (_logins, _called_secret),
    "wrapped": (_wrapped, _of_a_cluster),
    "found": (*_IN_SETTINGS, _in_a_found_netrc, _of_a_cluster),
    **dict.fromkeys(("lines", "dotfile", "git", "ssh"), _IN_SETTINGS),
}
