"""Telling secrets by their names and shapes, and masking them in text.

Patterns are compiled on first use, most of them only once a plain substring test has found a reason. Each runs in
linear time: it starts at a word's edge or a fixed prefix, and never gives back what it has taken.
"""

import functools
import re
from collections.abc import Iterable, Iterator

from . import data_cache

MASK = "***"
SHORTEST_KNOWN = 4
# Bundler keeps a login under the name of its host.
BUNDLER_HOST = r"BUNDLE_(?!BUILD__|GEM__(?!\w*__)|LOCAL__|MIRROR__|PATH__)(?=\S{,200}?__)\S{,250}?"

_Span = tuple[int, int]

_SECRET_ENDINGS = ("TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWORDS", "PASSWD", "PASSPHRASE", "CREDENTIAL")
_SECRET_ENDINGS_OF_KEYS = ("APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "AUTHKEY", "MASTERKEY", "SSHPASS")
_SECRET_WORDS = {
    *("REQUIREPASS", "MASTERAUTH", "CREDENTIALS", "CREDS", "AUTHORIZATION", "BEARER", "MNEMONIC", "PRIVKEY", "PASSCODE")
}
_SECRET_LAST_WORDS = {"KEY", "KEYS", "AUTH", "PASS", "PW", "PAT", "JWT", "COOKIE", "COOKIES", "DSN", "OTP", "WEBHOOK"}
_SECRET_PHRASES = (
    *("_API_KEY_", "_ACCESS_KEY_", "_PRIVATE_KEY_", "_AUTH_CONFIG_", "_AUTH_HEADER_", "_CLIENT_KEY_DATA_"),
    *("_WEBHOOK_URL_", "_BW_SESSION_", "_OP_SESSION_", "_ACCESS_TOKENS_", "_API_TOKENS_", "_AUTH_TOKENS_"),
)
# Which of several it is, as in OPENAI_KEY_PROD.
_VARIANTS = {
    *("PROD", "PRODUCTION", "LIVE", "DEV", "DEVELOPMENT", "STAGE", "STAGING", "TEST", "QA", "CI", "LOCAL", "SANDBOX"),
    *("OLD", "NEW", "BACKUP", "PERSONAL", "WORK", "ADMIN", "RO", "RW", "EU", "US", "V", "B", "BASE", "HEX", "VALUE"),
}
# A name that ends like this says where a secret is, or how it is handled.
_ABOUT_A_SECRET = {
    *("FILE", "FILES", "PATH", "DIR", "FOLDER", "HOME", "SOCK", "SOCKET", "STDIN", "FD", "ENV", "VAR", "NAME", "ID"),
    *("URL", "URI", "ENDPOINT", "HOST", "PORT", "TYPE", "METHOD", "MODE", "HELPER", "COMMAND", "CMD", "PROVIDER"),
    *("STORE", "BACKEND", "LENGTH", "LIMIT", "COUNT", "SIZE", "TTL", "TIMEOUT", "EXPIRY", "EXPIRATION", "ENABLED"),
    *("REQUIRED", "PROMPT", "USER", "USERNAME", "ARN", "BUDGET", "MS", "SECONDS", "DIRECTORY", "PROCESS"),
}
_SWITCHES = {"NO", "USE", "SKIP", "ASK", "WITH", "ALWAYS", "ENABLE", "DISABLE", "REQUIRE", "MAX"}
_HARMLESS_KEYS = {
    *("PUBLIC", "PUB", "PUBLISHABLE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "CACHE", "HOST", "GPG", "HOT"),
    *("PREFIX", "LEADER", "IDEMPOTENCY", "OBJECT", "PROJECT"),
}
# A random value under such a name identifies something, and programs need it as it is.
_NAMES_A_THING = {
    *("ID", "IDS", "SID", "UUID", "GUID", "SHA", "HASH", "DIGEST", "CHECKSUM", "INTEGRITY", "FINGERPRINT", "NAME"),
    *("PUBLIC", "PUB", "PUBLISHABLE", "VERSION", "BRANCH", "REF", "TAG", "BUCKET", "PROFILE", "PROJECT", "MODEL"),
    *("XDG", "DESKTOP", "TERM", "STOPLINE", "VITE", "REACT", "GATSBY", "VUE"),
}
_SHORTEST_TOKEN = 20
_NOT_WORTH_HIDING = {"true", "false", "none", "null"}

_KEY_HEADING = r"PRIVATE KEY(?: BLOCK)?-----"
PRIVATE_KEY_HEADING = rf"-----BEGIN [A-Z0-9 ]{{0,30}}{_KEY_HEADING}"
# (text that must be there, in lower case; a pattern whose first group is the secret)
_SHAPES = (
    ("private key", rf"(?s){PRIVATE_KEY_HEADING}(.+?)(?:-----END |\Z)"),
    ("@", r"://[^\s/:'\"]*+:(?!\$[{(A-Z])([^\s/\"]+)@"),
    ("@", r"https?://(?![A-Za-z][a-z0-9._%-]{0,18}@|[A-Za-z]{1,19}@)([\w.%-]++):?@"),  # where a user's name would be
    ("jdbc:oracle:", r"jdbc:oracle:\w++:[\w$#]++/([^\s@]++)@"),
    ("/t/", r"https?://[^/\s]++/t/(?=[\w-]*[\dA-Z])([\w-]{10,}+)/"),  # a conda channel's token
    ("authorization", r"(?i)authorization\\?[\"']?[:=] ?\\?[\"']?(?:[a-z]{3,10} )?+([\w+/=.~:-]++)"),
    ("bearer ", r"\bBearer ([\w+/=.~-]{16,}+)"),
    ("hooks.slack.com/", r"hooks\.slack\.com/\w++/([\w/]++)"),
    ("/api/webhooks/", r"/api/webhooks/\d++/([\w-]++)"),
    (":aa", r"(?<!\d)\d{6,12}:(AA[\w-]{30,}+)"),  # a Telegram bot's token
    ("password=", r"(?i)[;?& ]password=([^\s;&'\"$]++)"),  # in a connection string
    ("pwd=", r"(?i)[;?&]pwd=([^\s;&'\"$]++)"),
    ("@tcp(", r"(?<![\w.-])[\w.-]++:([^\s@]++)@tcp\("),  # as Go's driver for MySQL has it
    ("sig=", r"\.windows\.net/[^\s?]*+\?(?:[^\s&]*+&)*?sig=([^\s&'\"]++)"),  # Azure's shared access
    ("accountkey=", r"AccountKey=([\w+/=]++)"),
)
# The same, for what is a secret only in a command line.
_COMMAND_SHAPES = (
    ("cookie:", r"(?i)\bcookie: ?([^'\"\n]++)"),
    ("pass:", r"(?<!\S)pass:([^\s'\"]++)"),
    ("://", r"(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature|code)=([^\s&'\"]++)"),
)

# A pattern for a program's name, and one for what comes just before a password among its arguments.
_PASSWORD_OPTIONS = (
    (("mysql", "mariadb", "7z"), r"\s['\"]??-p(?=\S)"),
    (("sshpass",), r"^sshpass\s++-p\s*+"),
    (("login", "mongo"), r"\s-p\s*+"),
    (("redis-cli", "valkey-cli"), r"\s(?:-a|AUTH|auth)\s++"),
    (("sqlcmd", "zip"), r"\s-P\s*+"),
    (("ldap",), r"\s-w\s*+"),
    (("curl", "http"), r"\s(?:-[A-Za-z]{0,6}[uUa]\s*+|--(?:proxy-)?user[\s=]++)['\"\\]*+[^\s:'\"]*+:(?!//)"),
    (("secret set",), r"\s(?:-b|--body)[\s=]++"),
)

_NAME = r"(?<![\w.-])([\w.-]++)(=|\\?[\"']\]?\s?[:=]\s?|: | = |[ \t]++)"
# The first two are how a single quote is spelled within single quotes.
_QUOTES = ("'\"'\"'", "'\\''", '\\"', '"', "'")
_BARE_VALUE = r"(?:[^\s'\"\\&;|<>()`]|\\[^\"])++"
_VALUE_WITHIN_QUOTES = r"(?:[^\s'\"&`]|&(?![&\s]|[\w.-]++=))++"

_WITHOUT_SHELL_SYNTAX = dict.fromkeys(map(ord, " \t\n'\"\\;|&<>()`$"), "~")

_compiled = functools.cache(re.compile)


@functools.cache
def token_shapes() -> dict[str, str]:
    """Each vendor's prefix, with the pattern of what follows it."""
    return {prefix: shape["rest"] for shape in data_cache.load("tokens.yaml")["tokens"] for prefix in shape["prefixes"]}


def words_of(name: str) -> list[str]:
    if not (name.isupper() or name.islower()):
        name = _compiled(r"(?<=[a-z])(?=[A-Z])").sub("_", name)
    return "".join(char if char.isalpha() else " " for char in name.upper()).split()


@functools.lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    """Whether an environment variable, option or setting of this name holds a secret."""
    words = words_of(name)
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or name.startswith("GIT_CONFIG_KEY_") or name == "GOOGLE_APPLICATION_CREDENTIALS":
        return False
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if words[0] in _SWITCHES or before in _SWITCHES:
        return False
    if last in _ABOUT_A_SECRET:
        return (before, last) == ("WEBHOOK", "URL") or words[-3:] == ["ACCESS", "KEY", "ID"]
    if last in ("KEY", "KEYS") and before in _HARMLESS_KEYS:
        return False
    joined = f"_{'_'.join(words)}_"
    return (
        last in _SECRET_LAST_WORDS
        or (last == "PWD" and before not in ("", "OLD", "INIT", "ORIGINAL"))
        or any(word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS + _SECRET_ENDINGS_OF_KEYS) for word in words)
        or any(phrase in joined for phrase in _SECRET_PHRASES)
    )


def has_secret(value: str) -> bool:
    """Whether a value shows by its shape that it holds a secret, whatever its name."""
    return any(_shaped(value, _SHAPES)) or any(token_spans(value))


def looks_random(text: str) -> bool:
    """Whether it has a run of letters and digits that changes between their kinds too often to be words."""
    for run in _compiled(r"[A-Za-z0-9]{8,}+").findall(text):
        parts = _compiled(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]|\d++").findall(run)
        if (len(parts) >= 4 and len(run) < 3.5 * len(parts)) or max(map(len, parts)) > 20:
            return True
    return False


def is_secret_variable(name: str, value: str) -> bool:
    """Variables are few, and a placeholder for one costs no card. So here a weaker sign will do."""
    if is_secret_name(name) or has_secret(value):
        return True
    named = _named(value) if "=" in value or '"' in value else ()  # options, a query, a connection string or JSON
    if any(_compiled(r"(?![/~.]|[\d;]++\b|true|false).{6}").match(value, *span) for span in named):
        return True
    if name.startswith("BUNDLE_") and _compiled(BUNDLER_HOST).fullmatch(name):
        return True
    words = words_of(name)
    if _is_like_a_token(value) and _NAMES_A_THING.isdisjoint(words):
        return True
    return (
        any(word in ("KEY", "PASS", "PAT") and is_secret_name("_".join(words[:at])) for at, word in enumerate(words, 1))
        and words[-1] not in _ABOUT_A_SECRET
        and not name.startswith("GIT_CONFIG_KEY_")
        and bool(_compiled(r"(?![/~.]|\w++://)(?=\S*\d)(?=\S*[A-Za-z])\S{8,}").fullmatch(value))
    )


def _is_like_a_token(value: str) -> bool:
    """Also as in `header=VALUE`. Checksums and most ids have letters of one case only."""
    word = "" if " " in value else value.rstrip("=").rpartition("=")[2]
    is_one_word = len(word) >= _SHORTEST_TOKEN and word.replace("-", "").replace("_", "").replace("+", "").isalnum()
    return is_one_word and not (word.islower() or word.isupper() or word.isdigit()) and looks_random(word)


def token_spans(text: str) -> Iterator[_Span]:
    """Where the tokens of profiles/tokens.yaml are."""
    for prefix, rest in token_shapes().items():
        if prefix in text:
            pattern = _compiled(rf"{re.escape(prefix)}(?<![\w-]{re.escape(prefix)}){rest}")
            yield from (match.span() for match in pattern.finditer(text))


def shaped_spans(text: str) -> list[_Span]:
    """Where the tokens are, and the bodies of private keys, and the logins in URLs and headers."""
    return [*_shaped(text, _SHAPES), *token_spans(text)]


def is_key_file(contents: bytes) -> bool:
    """Whether a file with a doubtful name, such as `.pem` or `.key`, holds a private key or a login."""
    return bool(_compiled(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File|\"refresh_token\"").search(contents))


def has_key_lines(contents: bytes) -> bool:
    """Whether a private key follows its heading on lines of its own, none of which shows by itself what it is."""
    return bool(_compiled(rf"{_KEY_HEADING}\r?\n".encode()).search(contents))


def without_login(address: str) -> str:
    """A URL or a connection string without the parts where a password may be."""
    return re.sub(r"(?<=://)[^/\s]*@|\?\S*|\bpassword=\S*", "", address)


def secret_parts(name: str, value: str) -> list[_Span]:
    """Where the secrets are in a setting's value that is taken to hold one. When in doubt, it is all secret."""
    start, end = len(value) - len(value.lstrip()), len(value.rstrip())
    origin = _compiled(r"[\w+.:-]++//[^/?#\s]*+/?").match(value, start)
    if not origin and (is_secret_name(name) or not (has_secret(value) or any(_named(value)))):
        scheme = _compiled(r"(?i)(?:authorization: ?)?(?:bearer|basic|token) (?=\S++\s*$)").match(value, start)
        if not is_secret_name(name):
            scheme = scheme or _compiled(r"[a-z]++(?:-[a-z]++)++=(?=[\w+-]{20})").match(value, start)  # a header's name
        return [(scheme.end() if scheme else start, end)]
    parts: list[_Span] = []
    for first, last in sorted([*shaped_spans(value), *_named(value)]):
        if parts and first <= parts[-1][1]:
            parts[-1] = (parts[-1][0], max(last, parts[-1][1]))
        else:
            parts.append((first, last))
    is_webhook = origin and origin.end() < end and "@" not in origin[0]
    return parts or [(origin.end() if origin and is_webhook else start, end)]


def mask(text: str, known: Iterable[str] = ()) -> str:
    """The text, often a command line, with the `known` values and whatever looks like a secret replaced."""
    pieces: list[str] = []
    done = 0
    for start, end in secret_spans(text, known):
        if start > done or not pieces:
            pieces += (text[done:start], MASK)
        done = max(done, end)
    return "".join(pieces) + text[done:]


def mask_arguments(arguments: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Like `mask`, for a command that is a list of words. A word may be a secret only because of the one before."""
    words, known = list(arguments), tuple(known)
    line = " ".join(word.translate(_WITHOUT_SHELL_SYNTAX) for word in words)
    spans = secret_spans(line, ())[::-1]
    masked, end = [], -1
    for word in words:
        start, end = end + 1, end + 1 + len(word)
        while spans and spans[-1][1] <= start:
            spans.pop()
        # A word with spaces may be a script, whose own syntax is for `mask` to read.
        has_span = bool(spans) and spans[-1][0] < (start + 1 if " " in word else end)
        is_all_secret = has_span and mask(word) == word and MASK not in word
        masked.append(MASK if is_all_secret else mask(word, known))
    return masked


def secret_spans(text: str, known: Iterable[str]) -> list[_Span]:
    """Where all is that `mask` replaces."""
    spans = [*_known(text, known), *_shaped(text, _SHAPES + _COMMAND_SHAPES), *token_spans(text)]
    if " " in text or "=" in text or ":" in text:
        spans += [*_named(text), *passed_as_options(text)]
    return sorted(spans)


def _known(text: str, known: Iterable[str]) -> Iterator[_Span]:
    for value in known:
        if len(value) >= SHORTEST_KNOWN and value in text and value.lower() not in _NOT_WORTH_HIDING:
            yield from (match.span() for match in re.finditer(re.escape(value), text))


def _shaped(text: str, shapes: Iterable[tuple[str, str]]) -> Iterator[_Span]:
    lower = text.lower()
    for sign, pattern in shapes:
        if sign in lower:
            yield from (match.span(1) for match in _compiled(pattern).finditer(text))


def _named(text: str) -> Iterator[_Span]:
    """The values in NAME=value, "name": "value", --name value, `set name value` and SQL's PASSWORD 'value'."""
    done, previous = 0, ""
    for match in _compiled(_NAME).finditer(text):
        name, separator = match.groups()
        start, end = match.span()
        word, before, previous = name.lower(), previous, name.lower()
        if start < done:
            continue
        if not separator.isspace():
            is_secret = is_secret_name(name) and (word not in ("key", "--key", "pass") or separator == "=")
        elif word == "password" or (before, word) == ("identified", "by"):
            is_secret = text.startswith(_QUOTES, end) or before == "set"
        else:
            takes_value = (name.startswith("-") or before == "set" or ":_" in text[start - 1 : start + 1]) and (
                not text.startswith("-", end)
            )
            is_secret = takes_value and word != "--key" and is_secret_name(name)
        if is_secret and not word.endswith("authorization"):  # Its shape is known, and the scheme stays readable.
            for span in _value(text, end, within_quotes=text[start - 1 : start] in ("'", '"')):
                done = span[1]
                yield span


def passed_as_options(text: str) -> Iterator[_Span]:
    for programs, option in _PASSWORD_OPTIONS:
        for program in programs:
            if program not in text:
                continue
            for command in _compiled(rf"(?<![\w-]){program}(?:\\\n|[^\n;|&]|(?<! )[;|&](?! ))*+").finditer(text):
                done = 0
                for match in _compiled(option).finditer(command[0]):
                    if match.start() >= done:
                        for span in _value(text, command.start() + match.end(), "'" in match[0] or '"' in match[0]):
                            done = span[1] - command.start()
                            yield span


def _value(text: str, start: int, within_quotes: bool) -> Iterator[_Span]:
    """The value that starts here, unless a variable or a command gives it: those are for the reader to see."""
    quote = next((quote for quote in _QUOTES if text.startswith(quote, start)), "")
    start += len(quote)
    end = text.find(quote, start) if quote else -1
    if end < 0:
        match = _compiled(_VALUE_WITHIN_QUOTES if within_quotes else _BARE_VALUE).match(text, start)
        end = match.end() if match else start
    if end > start and not _compiled(r"`|\$[({]|\$[A-Z_]++(?![a-z0-9$])").match(text, start):
        yield start, end
