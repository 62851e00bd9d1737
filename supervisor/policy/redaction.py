"""Copies of key files with the secrets left out."""

import re
import shlex

from ..base.secrets import has_secret, is_key_file, is_secret_name
from ..syntax import git_config

MAX_BYTES = 1 << 20


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def holds_secret(style: str, name: str, content: bytes) -> bool:
    if style == "sniff":
        is_unknown_pem = name.lower().endswith(".pem") and content.strip() and b"-----BEGIN " not in content
        return bool(is_unknown_pem or is_key_file(content))
    return without_secrets(style, content) != _bytes(_text(content))


def without_secrets(style: str, content: bytes) -> bytes:
    text = _text(content)
    if style == "netrc":
        return b""  # A login without its password would only turn anonymous requests into failed ones.
    if style == "git":
        try:
            found = git_config.entries(text)
        except ValueError:
            return b""
        for key, value, (start, end) in reversed(found):
            is_inline_helper = key.endswith(".helper") and "password" in value.lower()
            is_secret = is_secret_name(key.rpartition(".")[2]) and value and not key.endswith("signingkey")
            if (
                is_secret
                or is_inline_helper
                or key.endswith("extraheader")
                or has_secret(f"{key} {value}")
                or _has_login(key)
            ):
                text = text[:start] + text[end:]
        # What is left of a secret is in a comment, or in the name of a section that is now empty.
        lines = text.splitlines(keepends=True)
        return _bytes(
            "".join(line for line in lines if line.lstrip()[:1] not in ("#", ";", "[") or not _is_secret_line(line))
        )
    return _bytes("".join(_clean_line(line) for line in text.splitlines(keepends=True)))


def _has_login(text: str) -> bool:
    """A token often stands where a URL's user name would."""
    return bool(re.search(r"https?://[^/\s@]+@", text))


def _is_secret_line(line: str) -> bool:
    names = re.findall(r"(?<![\w.-])([\w.-]++)[\"']?\s*+[=:>]\s*+(?![\"']?\$\{|(?:true|false)\b)[^\s]", line)
    is_curl_login = re.match(r"\s*-*(u|user|proxy-user|oauth2-bearer)\b", line)
    is_secret = any(is_secret_name(name) or re.search("(?i)authident|passphrase", name) for name in names)
    return bool(
        is_secret or is_curl_login or has_secret(line) or _has_login(line) or line.lstrip().lower().startswith("setenv")
    )


def _clean_line(line: str) -> str:
    # A registry's address stays, without its login: to lose it would send installs to the public registry.
    cleaned = (
        re.sub(r"(://)[^/\s]+@", r"\1", line) if re.search(r"://[^/\s]+:[^/\s]*@", line) or _has_login(line) else line
    )
    return "" if _is_secret_line(cleaned) else cleaned


def redacted(content: bytes) -> bytes:
    """Only names and section headings stay. Comments go too, since an old secret is often commented out."""
    entry = (
        r"(?ms)^[ \t]*+(?:(\[[\w .-]+\])[ \t]*$"
        r"|((?:export[ \t]+)?[A-Za-z_][\w.-]*+)[ \t]*=(?!=)[ \t]*"
        r"""("(?:[^"\\]|\\.)*+"?|'[^']*+'?|`[^`]*+`?)?([^\n]*))"""
    )
    text = re.sub(r"(?s)-----BEGIN .*?(-----END [^\n]*-----|\Z)", "-", _text(content))
    lines = []
    for heading, name, quoted, rest in re.findall(entry, text):
        # The last line of an unquoted base64 value looks like a name with an empty value.
        is_base64_tail = not (quoted or rest) and name != name.upper() and "_" not in name
        if not is_base64_tail:
            lines.append(f"{heading or name + '='}\n")
    return _bytes("".join(lines))


def shell_stand_in(launch_path: str) -> bytes:
    """/etc/profile resets PATH, and the real profile, which would have set it again, is not read."""
    return _bytes(f"# Stopline's stand-in for a shell profile.\nexport PATH={shlex.quote(launch_path)}\n")
