"""From a key file to its copy with placeholders, and from a changed copy back to the file."""

import base64
import binascii
import os
import re

from ..base.replacing import Replacer
from ..syntax.secret_fields import SecretField, secret_fields
from .known_secrets import KnownSecrets

GH_KEYRING = "gh's keyring"
_IN_BASE64 = "_password"  # npm decodes it, and sends it with the user's name.


class WouldExpose(Exception):
    """A placeholder has been moved to where its value would no longer be known for a secret."""

    def __str__(self) -> str:
        return f"the placeholder of {self.args[0]} has been moved to where its value would show"


class WouldDropHelpers(WouldExpose):
    def __str__(self) -> str:
        return "it names credential helpers, which the session's copy leaves out; change it outside the session"


class FileSecrets:
    """It is in the control process, like the table that it adds to."""

    def __init__(self, secrets: KnownSecrets) -> None:
        self.secrets = secrets
        self._once_held: dict[str, dict[bytes, bytes]] = {}  # by path, from each placeholder to its value

    def copy(self, path: str, style: str, content: bytes, is_held: bool = True) -> bytes:
        """`is_held` is false where the values are only to be known, and the session is not given the copy."""
        text, done, pieces = os.fsdecode(content), 0, []
        for field in secret_fields(style, text):
            shown = self._hidden(path, field, text[field.start : field.end], is_held and field.is_used)
            pieces += [text[done : field.start], shown]
            done = field.end
        return os.fsencode("".join(pieces) + text[done:])

    def restored(self, path: str, style: str, old: bytes, new: bytes) -> bytes:
        """Only what this file has held goes back into it. Any other secret would come to rest in a new place."""
        if style == "registry" and re.search(rb'"credsStore": *"\w|"credHelpers": *\{\s*"', old):
            raise WouldDropHelpers
        self.copy(path, style, old, is_held=False)
        for each in self.secrets.placeholders_in(new) if style == "forge" else ():
            if each.source == GH_KEYRING:  # In the file, this placeholder would win over the keyring's token.
                new = re.sub(rb"(?m)^ *+oauth_token: %b\n?" % re.escape(os.fsencode(each.placeholder)), b"", new)
        values = Replacer(self._once_held.get(path, {}))
        restored = values.replace(new)
        if restored != new:
            visible = self.copy(path, style, restored, is_held=False)
            for placeholder in values.found_in(new):
                secret, value = self.secrets.with_placeholder(placeholder), values.pairs[placeholder]
                if visible.count(value) > new.count(value):
                    raise WouldExpose(secret.name if secret else _IN_BASE64)
        return restored

    def has_held(self, path: str) -> bool:
        return bool(self._once_held.get(path))

    def _hidden(self, path: str, field: SecretField, value: str, is_held: bool) -> str:
        held = self._once_held.setdefault(path, {})
        login = _decoded(value) if field.is_pair or field.name == _IN_BASE64 else ""
        user = login[: login.find(":") + 1] if field.is_pair else ""
        if password := login.removeprefix(user):
            secret = self.secrets.add(field.name, password, path, field.hosts, is_held)
            encoded = base64.b64encode(os.fsencode(user + secret.placeholder))
            held[encoded] = os.fsencode(value)
            return encoded.decode()
        if user:
            return value  # Its secret is a token beside it.
        if field.is_used or self.secrets.with_placeholder(os.fsencode(value)):
            shown = self.secrets.hide(field.name, value, path, field.hosts, is_held)
        else:
            shown = self.secrets.add(field.name, value, path, is_held=False).placeholder
        for secret in self.secrets.placeholders_in(os.fsencode(shown)):
            if secret.placeholder not in value:
                held[os.fsencode(secret.placeholder)] = os.fsencode(secret.value)
        return shown


def _decoded(text: str) -> str:
    try:
        return os.fsdecode(base64.b64decode(text, validate=True))
    except (binascii.Error, ValueError):
        return ""
