"""Whether a file of any kind plainly holds a secret. Code that handles secrets, and made-up examples, hold none."""

import functools
import re

from ..base.secrets import is_secret_name, looks_random, passed_as_options, shaped_spans, words_of
from .random_words import lines_with_random_words
from .secret_fields import SecretField, secret_fields
from .secret_values import is_made_up

_compiled = functools.cache(re.compile)

_IN_SECRET_NAMES = ("token", "secret", "pass", "pwd", "key", "auth", "cred", "dsn")
_PASSWORD_WORDS = {"PASSWORD", "PGPASSWORD", "SSHPASS", "PASSWD", "PASS", "PWD", "PASSPHRASE"}
_NOT_A_LITERAL = r"\s|\w\(|^(?:[A-Za-z_]\w*+\.)++\w++[,;]?$|^sha\d++[-:]|^ENC\[|[$%]?\{|^[<$]|\)\]|\.\.\."
_A_NUMBER = r"0x[\da-fA-F]{1,16}+[,;]?"
_WHOLE_KEY = r"(?:\s|\\[rn])++[\w+/=-]{6}(?:[\w+/=\s-]|\\[rn])*+"
_LONG_QUOTED_WORD = r"""["'][^\s"']{12}"""
_LOCAL_HOST = r"@(?:localhost|127\.0\.0\.1)\b"


def plainly_holds_secret(text: str, is_code: bool = False) -> bool:
    """In code, only a quoted value can be one, and tests are full of simple passwords."""
    if text.startswith("PuTTY-User-Key-File-"):
        return True
    if is_code and "PRIVATE KEY" not in text and not (text := lines_with_random_words(text)):
        return False
    if any(_is_real_shape(text, *span, is_code) for span in shaped_spans(text)):
        return True
    passed = () if is_code else (text[start:end] for start, end in passed_as_options(text))
    if any("/" not in value and _is_random(value) for value in passed):
        return True
    lower = text.lower()
    if not (words := [word for word in _IN_SECRET_NAMES if word in lower]):
        return False
    lines = filter(_compiled(_LONG_QUOTED_WORD).search, text.split("\n")) if is_code else text.split("\n")
    if not (named := "\n".join(line for line in lines if any(map(line.lower().__contains__, words)))):
        return False
    if text.startswith("machine "):
        return any(_is_password(text[start:end]) for start, end, *_ in secret_fields("netrc", text))
    if not is_code and any(_is_random(text[start:end]) for start, end, *_ in secret_fields("wrapped", text)):
        return True
    return any(_is_real_value(named, field, is_code) for field in secret_fields("named", named))


def is_only_a_secret(name: str, text: str) -> bool:
    """As in .token, .vault_pass or db_password.txt: one word, in a file that is called after it."""
    is_one_word = _compiled(r"[^\s=:]{6,}+=*+\s*+").fullmatch(text)
    return bool(is_one_word) and is_secret_name(name.removesuffix(".txt")) and not is_made_up(text)


def _is_real_shape(text: str, start: int, end: int, is_code: bool) -> bool:
    value = text[start:end]
    if text.endswith("-----", 0, start):
        is_whole = not is_code and text.startswith("-----END ", end) and _compiled(_WHOLE_KEY).fullmatch(value)
        return bool(_compiled(r"[A-Za-z0-9+/]{40}").search(value) or (is_whole and not is_made_up(value)))
    is_login = not is_code and text.startswith("@", end) and not _compiled(_LOCAL_HOST).match(text, end)
    return _is_random(value) or (is_login and _is_password(value))


def _is_real_value(text: str, field: SecretField, is_code: bool) -> bool:
    value = text[field.start : field.end]
    if _compiled(_NOT_A_LITERAL).search(value) or (is_code and not text.endswith(("'", '"'), 0, field.start)):
        return False
    if _compiled(_A_NUMBER).fullmatch(value):
        return False
    is_called_password = not is_code and not _PASSWORD_WORDS.isdisjoint(words_of(field.name))
    return _is_random(value) or (is_called_password and _is_password(value))


def _is_random(value: str) -> bool:
    shortest = 24 if value.isalpha() else 12  # SSHPublicKeys is a name.
    return len(value) >= shortest and looks_random(value) and not is_made_up(value)


def _is_password(value: str) -> bool:
    """One that a person chose."""
    is_mixed = _compiled(r"(?=\D*+\d)(?=[^A-Za-z]*+[A-Za-z])[^\s{}<>$]{8,}+").fullmatch(value)
    return bool(is_mixed) and not is_made_up(value)
