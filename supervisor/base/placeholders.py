"""Making a value's placeholder: it has the value's shape, and without the user's key it tells nothing else."""

import json
import os
import re

from .atomic_write import create_file
from .errors import StoplineError
from .folders import private_folder
from .secrets import token_shapes

try:  # hashlib would load OpenSSL at each start. Fedora's Python has only that one.
    from _sha3 import shake_256  # type: ignore[import-not-found]
except ImportError:
    from hashlib import shake_256

SIGN = "stopline"
_KEY_FILE, _KEY_FORMAT, _KEY_BYTES = "placeholders.key", b"stopline placeholder key 1\n", 32
_DIGITS, _LETTERS = "0123456789", "abcdefghijklmnopqrstuvwxyz"
_FEWEST_RANDOM = 8  # With fewer, a placeholder could turn up by chance in a request.
_SHORTEST_TOKEN = 32  # Anything shorter may be a password, whose punctuation is part of the secret.
_OTHER_PREFIXES = ("base64:", "django-insecure-", "pypi-", "sk-ant-api03-", "sk-or-v1-", "re_")
_UUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def users_key() -> bytes:
    """It is made on first use. No session can read the state folder."""
    path = os.path.join(private_folder(), _KEY_FILE)
    try:
        if not os.path.exists(path):
            create_file(path, _KEY_FORMAT + os.urandom(_KEY_BYTES))
        with open(path, "rb") as file:
            stored = file.read()
    except OSError as error:
        raise StoplineError(f"can't keep the key for placeholders in {path}: {error.strerror}") from error
    if not stored.startswith(_KEY_FORMAT) or len(stored) != len(_KEY_FORMAT) + _KEY_BYTES:
        raise StoplineError(f"{path} is damaged, or from a newer Stopline. Delete it, and placeholders are made anew")
    return stored[-_KEY_BYTES:]


def placeholder_for(value: str, key: bytes) -> str:
    """As long in bytes as the value, unless that is too short. It needs no quoting where the value needed none."""
    prefix = _public_prefix(value)
    secret = value[len(prefix) :]
    size = len(os.fsencode(secret))
    if size < _FEWEST_RANDOM:
        secret, size = "", len(SIGN) + _FEWEST_RANDOM
    alphabet = _alphabet_of(secret)
    noise = shake_256(key + os.fsencode(value)).digest(size)
    made = [alphabet[byte % len(alphabet)] for byte in noise]
    if "z" in alphabet.lower() and size >= len(SIGN) + _FEWEST_RANDOM:
        made[: len(SIGN)] = SIGN if "z" in alphabet else SIGN.upper()
    for at, char in _structure_of(secret).items():
        made[at] = char
    return prefix + "".join(made)


def _public_prefix(value: str) -> str:
    if token := re.fullmatch(r"(eyJ[\w-]++)\.(eyJ[\w-]++)\.[\w-]{16,}+", value, re.ASCII):
        # Programs read a JSON web token's claims. Only its signature makes it a credential.
        return value[: token.end(2) + 1] if all(map(_is_encoded_json, token.groups())) else "eyJ"
    known = (*token_shapes(), *_OTHER_PREFIXES)
    return max((prefix for prefix in known if value.startswith(prefix)), key=len, default="")


def _is_encoded_json(text: str) -> bool:
    import base64

    try:
        return isinstance(json.loads(base64.urlsafe_b64decode(text + "==")), dict)
    except (ValueError, RecursionError):
        return False


def _alphabet_of(secret: str) -> str:
    used = set(secret.replace("-", "") if re.fullmatch(_UUID, secret) else secret)
    hexadecimal = _DIGITS + _LETTERS[:6]
    narrow = (_DIGITS, hexadecimal, hexadecimal.upper(), _DIGITS + _LETTERS.upper(), _DIGITS + _LETTERS)
    fitting = (alphabet for alphabet in narrow if len(secret) >= 2 * _FEWEST_RANDOM and used <= set(alphabet))
    return next(fitting, _DIGITS + _LETTERS + _LETTERS.upper())


def _structure_of(secret: str) -> dict[int, str]:
    """The characters, by position, that programs split a token at or need to decode it."""
    if re.fullmatch(_UUID, secret):
        return {at: secret[at] for at in (8, 13, 14, 18, 19, 23)}  # with its version and variant
    if len(secret) < _SHORTEST_TOKEN or not re.fullmatch(r"[\w+/.:|-]++={0,2}", secret, re.ASCII):
        return {}
    kept = {at: char for at, char in enumerate(secret) if char in ".:|="}
    # Strict decoders of base64 want the bits before the padding to be zero.
    return kept | ({secret.index("=") - 1: "A"} if "=" in secret else {})
