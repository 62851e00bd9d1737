"""Judging one named value: is it plainly a secret, or plainly none? Whatever is neither is in doubt."""

import functools
import re

from ..base.placeholders import SIGN
from ..base.secrets import has_secret, is_secret_name, looks_random, words_of

_compiled = functools.cache(re.compile)

_REFERENCE = r"\$\{\{?[^}\n]*+\}\}?|\$[A-Z_][A-Z0-9_]*+(?![a-z$])|\{\{[^}\n]*+\}\}|%\(\w++\)s"
_SWITCH_VALUES = {"", "true", "false", "yes", "no", "on", "off", "none", "null", "nil", "0", "1", "~"}
_PLAIN_SHAPES = (
    r"[-+]?\d{1,5}(?:\.\d++)*+[a-zA-Z%]{0,3}|v\d++(?:\.\d++)*+|[a-z]{1,11}|[A-Z]{1,8}|[A-Z][a-z]{1,10}|\W{0,3}"
    r"|[a-z]{2}[_-][A-Z]{2}(?:\.[\w-]++)?|[A-Z][a-z]++/[A-Z][A-Za-z_]++"  # a locale, a time zone
    r"|(?:[a-z][a-z0-9+:]*://|[a-z_.~]*+/)\S*+"  # a URL, a path
    r"|(?:[\w.+-]++@)?(?:localhost|\*?\.?[a-z0-9_-]++(?:\.[a-z0-9_-]++)++)(?::\d++)?"  # an address, a module
)
# A value whose name has one of these words says where, which or how.
_PLAIN_WORDS = """ADDR ADDRESS ADMINS ALGORITHM ALLOWED APP ARGS AUDIENCE BACKEND BRANCH BUCKET CHANNEL CLASS COLOR
    COMMAND CURRENCY DATABASE DB DEBUG DESCRIPTION DIR DIRECTORY DOMAIN DOMAINS DRIVER EMAIL ENDPOINT ENGINE ENV
    ENVIRONMENT FEATURE FEATURES FILE FLAGS FOLDER FORMAT FROM HOME HOST HOSTNAME HOSTS IMAGE INDEX ISSUER KIND LANG
    LANGUAGE LEVEL LIMIT LOCALE LOCATION LOGIN MAX METHOD MIN MODE MODEL MODULE NAME NAMESPACE OPTIONS OPTS ORG ORIGIN
    ORIGINS OWNER PATH PORT PREFIX PROFILE PROJECT PROTOCOL PROVIDER QUEUE REGION REGISTRY REPO REPOSITORY ROLE ROOT
    SCHEDULE SCHEMA SCOPE SCOPES SERVER SERVERS SERVICE SIZE STAGE TABLE TAG TARGET THEME TIMEOUT TIMEZONE TITLE TOPIC
    TTL TYPE TZ URI URL USER USERNAME VERSION ZONE"""
# Build tools put these into the page that every visitor gets.
_PUBLISHED = ("VITE_", "NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "REACT_APP_", "VUE_APP_", "GATSBY_", "PUBLIC_")
_MADE_UP = rf"(?i){SIGN}|example|sample|dummy|fake|change_?-?me|your|xxxx|placeholder|redacted|insecure|not.a.real"


def is_made_up(value: str) -> bool:
    """As in a manual or a test, or a placeholder."""
    return bool(_compiled(_MADE_UP).search(value))


def is_called_secret(name: str, value: str) -> bool:
    """By its shape, or by its name unless it only switches something on, or says where the secret is."""
    if has_secret(value):
        return True
    is_given = _compiled(_REFERENCE).sub("", value).lower() not in _SWITCH_VALUES and not value.startswith("$(")
    is_path = _compiled(r"(?:~|\.\.?|\$\{?HOME\}?|/[a-z]++)(?:/[\w.-]++)++").fullmatch(value) and not looks_random(
        value
    )
    return is_secret_name(name) and is_given and not is_path


def is_harmless(name: str, value: str) -> bool:
    if is_called_secret(name, value) or _compiled(r"(?i)[?&;][\w-]*?(?:key|token|secret|sig|pass)\w*+=").search(value):
        return False
    words, rest = words_of(name), _compiled(_REFERENCE).sub("x", value)
    if name.startswith(_PUBLISHED) or words[-1:] in (["ID"], ["IDS"], ["ARN"]) or {"PUBLIC", "PUBLISHABLE"} & {*words}:
        return True
    if looks_random(_compiled(r"(?<=://)[^/?#@\s]*+(?!@)").sub("", rest)):  # A host's name may be anything.
        return False
    if words and words[-1] in _PLAIN_WORDS.split():
        return True
    is_doubtful = {"PIN", "SALT", "PEPPER", "SEED", "CODE", "KEY", "PASS", "AUTH", "PRIVATE"} & {*words[-1:]}
    return rest.lower() in _SWITCH_VALUES or (
        not is_doubtful and all(_compiled(_PLAIN_SHAPES).fullmatch(item.strip()) for item in rest.split(","))
    )
