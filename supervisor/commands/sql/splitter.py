"""Cutting a database client's input into statements as it streams by, where the client itself would cut it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CHUNK_BYTES = 1 << 16
MAX_STATEMENT_BYTES = 1 << 20
_MAX_UNCUT_BYTES = 1 << 16  # A line longer than this is read before it ends.

# These can't drop or empty anything, however long they grow, so they need not be held.
_HARMLESS = re.compile(rb"(insert|replace|values|select|update)\b", re.IGNORECASE)
_COPY = re.compile(rb"\\?copy\b.*?\bfrom\s+stdin\b", re.IGNORECASE | re.DOTALL)
_END_OF_COPY = re.compile(rb"^\\\.\r?\n", re.MULTILINE)
# A semicolon in these bodies does not end the statement.
_BODY = re.compile(
    rb"create\s+(temp\w*\s+)?trigger\b.*?\bbegin\b|create\s+(or\s+replace\s+)?(function|procedure)\b.*?\bbegin\s+atomic\b",
    re.IGNORECASE | re.DOTALL,
)
_END_OF_BODY = re.compile(rb"(;|\batomic)\s*end\s*;\Z", re.IGNORECASE)
_DELIMITER = re.compile(rb"(?:delimiter|\\d)[ \t]+(\S{1,16})", re.IGNORECASE)
_BLANKS = re.compile(rb"\s*(?:\xef\xbb\xbf\s*)?")  # Clients skip a byte order mark.
_LAST_SAFE_CUT = re.compile(rb".*(?:[ ,]|[A-Za-z0-9]{80}(?=[A-Za-z0-9]{80}))", re.DOTALL)
_NESTED_COMMENT = re.compile(rb"/\*|\*/")
_STRING = {
    (quote, escapes): re.compile(
        rb"(?:[^%s\\]+|\\.|%s%s){0,1000}" % (quote, quote, quote) if escapes else rb"[^%s]*" % quote, re.DOTALL
    )
    for quote in (b"'", b'"', b"`", b"]")
    for escapes in (False, True)
}


class Dialect(NamedTuple):
    opener: bytes  # what starts a string, a comment or a command of the client
    line_command: bytes  # starts a statement that ends with its line
    escaping_quotes: bytes = b""  # within these, a backslash escapes


DIALECTS = {
    "postgres": Dialect(
        rb"""(?<![\w$])[eE]'|['"\\]|--|/\*|(?<![\w$])\$(?:[A-Za-z_\x80-\xff][\w\x80-\xff]{0,62})?\$""", rb"\\"
    ),
    "mysql": Dialect(
        rb"""['"`#]|--(?=\s)|/\*(?!M?!)|\\[gG]""", rb"(?i:delimiter|source|use)[ \t](?!.*;.*\S)|\\", b"'\""
    ),
    "sqlite": Dialect(rb"""['"`\[]|--|/\*""", rb"[.#]"),
    "javascript": Dialect(rb"""['"`]|//|/\*""", rb"(?!)", b"'\"`"),
    "redis": Dialect(rb"(?!)", rb""),
}


class Piece(NamedTuple):
    raw: bytes
    code: bytes | None = b""  # the statement without its comments. Empty if there is none, None if it is too long


class Splitter:
    """The pieces, joined, are the bytes that were fed. At most about one statement's worth is held."""

    def __init__(self, language: str, is_for_server: bool = False) -> None:
        """A server is sent no commands of the client, and no rows among the statements."""
        self._language, self._is_for_server = language, is_for_server
        self._dialect = DIALECTS[language]
        self._line_command = re.compile(rb"(?!)" if is_for_server else self._dialect.line_command)
        self._set_delimiter(b"\n" if language == "javascript" else b";")
        self._unread = bytearray()
        self._raw = bytearray()  # the statement so far
        self._code = bytearray()
        self._state = "idle"  # idle, code, line, quoted, comment or copy
        self._closer = b""
        self._escapes = False
        self._comment_depth = 0
        self._brackets = 0
        self._is_released = False  # the statement was too long to hold, and its start has gone out
        self._is_mid_line = False

    def feed(self, chunk: bytes) -> list[Piece]:
        self._unread += chunk
        # No mark spans a line end, a blank or a comma, so text cut there reads the same in any chunks.
        cut = self._unread.rfind(b"\n", len(self._unread) - len(chunk)) + 1
        if len(self._unread) - cut > _MAX_UNCUT_BYTES:
            safe = _LAST_SAFE_CUT.match(self._unread, cut)
            cut = safe.end() if safe else len(self._unread)
        text = bytes(self._unread[:cut])
        del self._unread[:cut]
        return list(self._read(text))

    def split(self, whole: bytes) -> Iterator[Piece]:
        for start in range(0, len(whole), _CHUNK_BYTES):
            yield from self.feed(whole[start : start + _CHUNK_BYTES])
        yield from self.finish()

    def finish(self) -> list[Piece]:
        pieces = list(self._read(bytes(self._unread)))
        self._unread.clear()
        return [*pieces, self._end()] if self._raw else pieces

    def _set_delimiter(self, delimiter: bytes) -> None:
        self._delimiter = delimiter
        marks = re.escape(delimiter) + b"|" + self._dialect.opener
        if self._language == "javascript":
            marks += rb"|[()\[\]{}]"
        self._mark = re.compile(marks)
        # Runs of plain text and whole simple strings, which make up nearly all of a dump.
        plain = rb"[^'\"`$#/\\\[%s-]" % re.escape(delimiter[:1])
        self._run = re.compile(rb"(?:%s*(?<![eE])'[^'\\]*'(?=[^'])){0,1000}" % plain)

    def _read(self, text: bytes) -> Iterator[Piece]:
        position = 0
        while position < len(text):
            position, has_ended = getattr(self, f"_in_{self._state}")(text, position)
            if has_ended:
                yield self._end()
            elif len(self._raw) > MAX_STATEMENT_BYTES:
                yield self._release()
        self._is_mid_line = not text.endswith(b"\n") if text else self._is_mid_line
        if self._raw and (self._is_released or not self._code):
            yield self._release()

    def _take(self, text: bytes, start: int, end: int, is_code: bool = True) -> int:
        self._raw += text[start:end]
        if is_code and not self._is_released:
            self._code += text[start:end]
        return end

    def _release(self) -> Piece:
        is_unjudged = self._code and not self._is_released and not _HARMLESS.match(self._code)
        piece = Piece(bytes(self._raw), None if is_unjudged else b"")
        self._is_released = bool(self._code)
        self._raw.clear()
        del self._code[100:]
        return piece

    def _end(self) -> Piece:
        is_whole = not self._is_released and len(self._raw) <= MAX_STATEMENT_BYTES
        piece = Piece(bytes(self._raw), bytes(self._code)) if is_whole else self._release()
        code = bytes(self._code)
        has_rows = self._language == "postgres" and not self._is_for_server and _COPY.match(code)
        self._state = "copy" if has_rows else "idle"
        if self._language == "mysql" and (delimiter := _DELIMITER.match(code)):
            self._set_delimiter(delimiter[1])
        self._raw.clear()
        self._code.clear()
        self._is_released, self._brackets = False, 0
        return piece

    def _in_idle(self, text: bytes, position: int) -> tuple[int, bool]:
        end = self._take(text, position, _BLANKS.match(text, position).end(), False)  # type: ignore[union-attr]
        if end < len(text):
            self._state = "line" if self._line_command.match(text, end) else "code"
        return end, False

    def _in_line(self, text: bytes, position: int) -> tuple[int, bool]:
        end = text.find(b"\n", position) + 1
        return self._take(text, position, end or len(text)), bool(end)

    def _in_code(self, text: bytes, position: int) -> tuple[int, bool]:
        if self._code and self._language != "javascript":
            position = self._take(text, position, self._run.match(text, position).end())  # type: ignore[union-attr]
        found = self._mark.search(text, position)
        if not found:
            return self._take(text, position, len(text)), False
        mark = found[0]
        is_comment = mark != self._delimiter and mark in (b"--", b"#", b"//", b"/*")
        self._take(text, position, found.start())
        end = self._take(text, found.start(), found.end(), not is_comment)
        if mark == self._delimiter:
            return end, self._is_complete()
        if is_comment:
            self._state, self._closer, self._comment_depth = "comment", b"*/" if mark == b"/*" else b"\n", 1
        elif mark.startswith(b"\\"):
            self._state = "line"  # \g and its kin send the statement.
            return end, self._language == "mysql"
        elif self._language == "javascript" and mark in b"([{}])":
            self._brackets += 1 if mark in b"([{" else -1
        else:
            self._state, self._closer = "quoted", b"]" if mark == b"[" else mark.lstrip(b"eE")
            self._escapes = mark in self._dialect.escaping_quotes or mark[:1] in b"eE"
        return end, False

    def _is_complete(self) -> bool:
        if self._language == "javascript":
            return self._brackets <= 0 and not self._code[-80:].rstrip().endswith(b".")
        if self._language == "mysql" or self._is_released:
            return True
        return not _BODY.match(self._code, 0, 8192) or bool(_END_OF_BODY.search(self._code[-200:]))

    def _in_quoted(self, text: bytes, position: int) -> tuple[int, bool]:
        if self._closer.startswith(b"$"):
            end = text.find(self._closer, position)
            end = len(text) if end < 0 else end
        else:
            end = _STRING[self._closer, self._escapes].match(text, position).end()  # type: ignore[union-attr]
        if text.startswith(self._closer, end) and not (self._escapes and text.startswith(self._closer * 2, end)):
            self._state = "code"
            end += len(self._closer)
        return self._take(text, position, max(end, position + 1)), False

    def _in_comment(self, text: bytes, position: int) -> tuple[int, bool]:
        if self._closer == b"*/" and self._language == "postgres":
            found = _NESTED_COMMENT.search(text, position)
            end = found.end() if found else len(text)
            self._comment_depth += (1 if found[0] == b"/*" else -1) if found else 0
        else:
            at = text.find(self._closer, position)
            end = len(text) if at < 0 else at + (2 if self._closer == b"*/" else 0)
            self._comment_depth -= at >= 0
        if not self._comment_depth:
            self._state = "code" if self._code else "idle"
            self._code += b" " * (bool(self._code) and not self._is_released)
        return self._take(text, position, end, False), False

    def _in_copy(self, text: bytes, position: int) -> tuple[int, bool]:
        found = _END_OF_COPY.search(text, position + (self._is_mid_line and position == 0))
        return self._take(text, position, found.end() if found else len(text), False), bool(found)
