"""What a tool call does, going by its name, its arguments and its server's hints."""

import functools
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..base import data_cache
from ..base.errors import StoplineError
from ..commands.matching import addresses
from ..policy.message_gate import Draft

MAX_VALUES = 500_000

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ADDRESS = re.compile(r".*\w@\w.*|\+[\d ().-]{6,}|[@#]\w\S*", re.DOTALL)
MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_OPERATION = re.compile(r"[\w.-]{1,40}")
_PREPOSITIONS = ("from", "to", "for", "in", "on", "with", "by")
_JOINERS = ("and", "or", "then")
_ACTS = ("delete", "pay", "post", "message")  # where a name has several, the first of these counts
_MAX_NAME_CHARACTERS = 512
_file = data_cache.on_demand("tools.yaml")


class Field(NamedTuple):
    """One value in a tool's arguments."""

    keys: tuple[str, ...]  # those above it, the outermost first, in snake case
    value: str
    is_text: bool


class Meaning(NamedTuple):
    action: str = ""  # delete, pay, message or post. Empty for an ordinary tool
    basis: str = ""  # what shows it
    is_read: bool = False
    is_sql_or_web: bool = False


@functools.cache
def vocabulary(*path: str) -> frozenset[str]:
    entry = _file()
    for key in path:
        entry = entry.get(key, "")
    return frozenset(entry.split())


def words_of(name: str) -> list[str]:
    words = " ".join(_WORD.findall(name[:_MAX_NAME_CHARACTERS])).lower()
    return words.replace("pull request", "pr").replace("merge request", "pr").split()


def is_high_risk_skill(name: str) -> bool:
    return not vocabulary("high_risk_skills").isdisjoint([*words_of(name), *re.split(r"[\W_]", name.lower())])


class ToolCall:
    def __init__(self, name: str, arguments: Any, annotations: Mapping[str, Any] | None = None) -> None:
        self.name, self.words, self._hints = name, words_of(name), annotations or {}
        self.fields = list(itertools.islice(fields_of(arguments), MAX_VALUES + 1))
        if len(self.fields) > MAX_VALUES:
            raise StoplineError(f"a tool call may hold at most {MAX_VALUES:,} values")
        self._by_key: dict[str, list[Field]] = {}
        for field in self.fields:
            for key in set(field.keys) if field.value.strip() else ():
                self._by_key.setdefault(key, []).append(field)

    def values(self, group: str) -> list[str]:
        """Those of the arguments that this group of the vocabulary names, at any depth."""
        keys = sorted(vocabulary("arguments", group) & self._by_key.keys())
        return list(dict.fromkeys(field.value for key in keys for field in self._by_key[key] if field.keys[-1] == key))

    def value(self, key: str) -> str:
        return next((field.value for field in self._by_key.get(key, ()) if field.keys[-1] == key), "")

    def meaning(self) -> Meaning:
        operations = [words_of(word) for word in self.values("operation") if _OPERATION.fullmatch(word)]
        is_web = bool(self.values("url") and self.value("method"))
        verbs = [_verb_of(clause, self.words) for clause in _clauses(self.words)]
        # `manage_issue` with the action `create` is read as `create_manage_issue`.
        nouns = [word for word in self.words if not _class_of(word) or word in vocabulary("also_nouns")]
        asked = [_verb_of([*words, *nouns], [*words, *self.words]) for words in operations if words and not is_web]
        if set(asked) == {"read"} and nouns == self.words and len(nouns) == 1:
            verbs = []  # A bare noun, such as `email`, with the action `list`.
        for act in _ACTS:
            if act in verbs or act in asked:
                return Meaning(act, "its name" if act in verbs else "its arguments")
        known = {verb for verb in (*verbs, *asked) if verb}
        is_read = known == {"read"} and self._hints.get("readOnlyHint") is not False
        is_spelled_out = is_web or bool(self.statements())
        if self._hints.get("destructiveHint") is True and not known - {"read"} and not is_spelled_out:
            return Meaning("delete", "its server's destructiveHint")
        may_send = not is_read and vocabulary("unsent").isdisjoint(self.words)
        if may_send and self.values("amount") and self.values("payee"):
            return Meaning("pay", "its arguments")
        if may_send and self._is_addressed():
            return Meaning("message", "its arguments")
        return Meaning(is_read=is_read and not is_spelled_out, is_sql_or_web=is_spelled_out)

    def statements(self) -> list[str]:
        is_database = not vocabulary("databases").isdisjoint(self.words) and "search" not in self.words
        return self.values("sql") + [query for query in [self.value("query")] if query and is_database]

    def equivalents(self, arguments: Any) -> Iterator[list[str]]:
        """Commands that would do the same, for the command rules to judge."""
        for statement in self.statements():
            yield ["psql", "-c", statement]
        if (method := self.value("method")) and isinstance(arguments, dict):
            body = next((arguments[key] for key in ("body", "data", "json") if arguments.get(key)), "")
            sent = body if isinstance(body, str) else json.dumps(body)
            for url in self.values("url"):
                yield ["curl", "--request", method, "--data-raw", sent, "--url", url]

    def draft(self, action: str, server: str) -> Draft:
        people = self._recipients("people")
        rooms = self._recipients("rooms")
        conversation = self.values("conversation")
        is_reply = bool(conversation) or not {"reply", "respond"}.isdisjoint(self.words)
        if is_reply or "comment" in self.words:
            conversation += self.values("maybe_conversation")
        if action == "post":
            rooms += self._repositories(server)
        else:
            # Beside a clear recipient, a `user` or an `account` is more often the sender.
            is_named = people or rooms or is_reply
            people += tuple(n for n in self._recipients("maybe_people") if not is_named or _ADDRESS.fullmatch(n))
            people = tuple(dict.fromkeys((*people, *self._stray_addresses())))
        envelope = vocabulary("arguments", "rooms") | vocabulary("arguments", "conversation")
        # Every other string counts as text, so that no choice of argument hides a topic.
        outside = (field for field in self.fields if field.is_text and field.keys[-1] not in envelope)
        text = [field.value for field in outside if vocabulary("arguments", "people").isdisjoint(field.keys)]
        has_body = any(vocabulary("arguments", "text").intersection(field.keys) for field in self.fields)
        is_whole = has_body and "forward" not in self.words
        named = set(people)
        joined = "\n".join(value for value in text if value not in named)
        return Draft(action, people, rooms, joined, is_whole, is_reply or bool(conversation), "".join(conversation[:1]))

    def _recipients(self, group: str) -> tuple[str, ...]:
        """Also from objects such as `to: [{name, email}]`, where the display name is not one more recipient."""
        keys = vocabulary("arguments", group)
        found = [
            field.value.replace(";", ",").replace("\n", ",")
            for field in self.fields
            if keys.intersection(field.keys) and (field.keys[-1] in keys or not _is_label(field))
            if not {"from", "sender", "reply_to"}.intersection(field.keys)
        ]
        return addresses(found)

    def _stray_addresses(self) -> Iterator[str]:
        for field in self.fields:
            if field.keys[-1] not in vocabulary("arguments", "text") and MAIL_ADDRESS.fullmatch(field.value):
                words = "_".join(field.keys).split("_")
                if vocabulary("arguments", "sender").isdisjoint(words) and words[-1] != "id":
                    yield field.value

    def _repositories(self, server: str) -> tuple[str, ...]:
        """Spelled as the command rules spell them, so that `gh` and a tool share what is known."""
        forges = [f"{forge}.com" for forge in ("github", "gitlab") if forge in f"{server} {self.name}".lower()]
        owner = self.value("owner")
        return tuple(
            "/".join(filter(None, (forges[0] if forges else server, "" if "/" in name else owner, name)))
            for name in self.values("repository")
        )

    def _is_addressed(self) -> bool:
        has_text = bool(self.values("text") or self.value("subject"))
        is_invitation = bool({"attendees", "invitees", "guests"} & self._by_key.keys())
        if has_text and self._recipients("rooms") and not any(map(_class_of, self.words)):
            return True
        return (has_text or is_invitation) and any(map(_ADDRESS.fullmatch, self._recipients("people")))


def fields_of(arguments: Any) -> Iterator[Field]:
    """In their order. Without recursion, because the nesting is the caller's choice."""
    stack: list[tuple[tuple[str, ...], Any]] = [((), arguments)]
    while stack:
        keys, value = stack.pop()
        if isinstance(value, dict):
            stack += [((*keys[-7:], _snake(key)), inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            stack += [(keys, inner) for inner in reversed(value)]
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            yield Field(keys or ("",), str(value), isinstance(value, str))


@functools.lru_cache(4096)
def _snake(key: str) -> str:
    return "_".join(words_of(key))


def _is_label(field: Field) -> bool:
    return field.keys[-1] in ("name", "display_name", "type", "role") and not _ADDRESS.fullmatch(field.value)


def _clauses(words: list[str]) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for word in words:
        if word in _JOINERS:
            clauses.append([])
        else:
            clauses[-1].append(word)
    return clauses


def _class_of(word: str) -> str:
    return next((name for name in _file()["verbs"] if word in vocabulary("verbs", name)), "")


def _verb_of(clause: list[str], name: list[str]) -> str:
    """read, change, one of the acts, or nothing if no word is known."""
    verbs = [word for word in clause if _class_of(word)]
    sure = [word for word in verbs if word not in vocabulary("also_nouns")]
    if not verbs:
        return ""
    # `post_status` posts, but `transfer_status` and `message_list` only read.
    is_listing = clause[-1] in verbs and _class_of(clause[-1]) == "read" and "to" not in clause
    verb = sure[0] if sure else clause[-1] if is_listing and clause != ["post", "status"] else verbs[0]
    kind = _class_of(verb)
    objects = [word for word in itertools.takewhile(lambda word: word not in _PREPOSITIONS, clause) if word != verb]
    nouns = {*objects, *(word.removesuffix("s") for word in objects)}
    named = [act for act in ("pay", "message", "post") if nouns & vocabulary("nouns", act)]
    if kind == "make":
        kind = named[0] if named else "change"
    elif verb == "send" and "pay" in named and "message" not in named:
        kind = "pay"
    elif kind == "post" and "message" in named:
        kind = "message"
    harmless = vocabulary("harmless", kind) - (vocabulary("unsent") if verb in ("send", "publish") else set())
    is_certain = verb in vocabulary("certain") or (verb == "send" and "message" in named)
    return "change" if harmless.intersection(name) and not is_certain else kind
