import codecs
import json
import os
import re

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from stopline.base import folders
from stopline.base.errors import StoplineError
from stopline.settings import config, permission
from stopline.settings.config import read_config
from stopline.settings.yaml_tree import read_source

pytestmark = pytest.mark.usefixtures("box")

PASTED = """{"permission": {"edit": {"**/*": "allow", "**/.env": "deny"},
                "bash": {"*": "allow", "rm -rf *": "deny"},
                "external_directory": {"~/notes/**": "allow"}},
 "agent": {"board-designer": {"permission": {"edit": {"**": "deny", "**/*.kicad_*": "allow"}}}}}
"""
PLAIN = 'profile: product\npermission:\n  edit:\n    "café/**": deny\n  bash: ask\n'


def read(text):
    return read_config(text.encode() if isinstance(text, str) else text, "c.yaml")


def brief(rules):
    return [rule[:3] for rule in rules]


def error(text):
    with pytest.raises(StoplineError) as caught:
        read(text)
    return str(caught.value)


def test_json_keeps_its_order_and_lines():
    found = read(PASTED)
    assert [(*rule[:3], rule.line) for rule in found.rules] == [
        ("edit", "**/*", "allow", 1),
        ("edit", "**/.env", "deny", 1),
        ("bash", "*", "allow", 2),
        ("bash", "rm -rf *", "deny", 2),
        ("external_directory", "~/notes/**", "allow", 3),
    ]
    assert brief(found.agents["board-designer"]) == [("edit", "**", "deny"), ("edit", "**/*.kicad_*", "allow")]


@pytest.mark.parametrize(
    "source",
    [
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "  \n\n"),
        codecs.BOM_UTF8 + PLAIN.encode(),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-16-be"),
        PLAIN.replace("permission", "Permission").replace("deny", "DENY").replace("bash", "Bash"),
        f"---\n{PLAIN}---\n",
        json.dumps(yaml.safe_load(PLAIN), indent="\t"),
        json.dumps(yaml.safe_load(PLAIN), separators=(",", ":")),
    ],
)
def test_other_ways_to_save_the_same_file(source):
    found = read(source)
    assert (found.profile, brief(found.rules)) == ("product", [("edit", "café/**", "deny"), ("bash", None, "ask")])


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("permission:\n  edit: alow\n", 2, ["'alow'", "did you mean 'allow'"]),
        ("\npermissions: {}\n", 2, ["'permissions'", "did you mean 'permission'"]),
        ("permission:\n  write: deny\n", 2, ["did you mean 'edit'"]),
        ("permission:\n  edit:\n", 2, ["verdict", "nothing"]),
        ("permission:\n  edit: [a]\n", 2, ["found a list"]),
        ("permission:\n  edit: deny\n  edit: allow\n", 3, ["twice", "line 2"]),
        ("permission:\n  edit: deny\n  EDIT: allow\n", 3, ["twice"]),
        ('{"permission": {"bash": {"a": "deny",\n"a": "allow"}}}', 2, ["twice"]),
        ("permission:\n  bash:\n    *: deny\n", 3, ["quotes"]),
        ("permission:\n  edit:\n    **/*.py: deny\n", 3, ["quotes"]),
        ("permission:\n\tedit: deny\n", 2, ["tabs"]),
        ("permission:\n  edit: deny\n  bash\n  read: ask\n", 3, ["'bash'"]),
        ("profile: a\n---\nprofile: b\n", 2, ["second document"]),
        ("profile: !!python/name:os.system a", 1, ["tags"]),
        ("agent:\n  plan:\n    edit: deny\n", 3, ["'edit'", "permission"]),
        ("routine:\n  nightly: {level: ful}\n", 2, ["did you mean 'full'"]),
        ("caches: share", 1, ["did you mean 'shared'"]),
        ("approve_setup_requests: maybe", 1, ["'maybe'"]),
        ('not_keys:\n- "**/.env"', 2, ["exact paths"]),
        ("\nprofile: caf\xe9".encode("latin-1"), 2, ["UTF-8"]),
        ("\nprofile: a\x01b\n", 2, ["control characters"]),
        ('{"permission": {"bash": {/* no */ "rm *": "deny"}}}', 1, ["starts with #"]),
        ('{\n// why\n"profile": "a"}', 2, ["starts with #"]),
        ("permission:\n  bash:\n    \u201crm *\u201d: deny", 3, ["curly quotes"]),
        ("profile:\xa0a\nkeys: [a]", 2, ["no-break space"]),
        ("```yaml\nprofile: a\n```", 1, ["fence"]),
        ("just words", 1, ["expected a map"]),
        ("[" * 50 + "]" * 50, 1, ["limit of 16"]),
        ("- " * 100_000, 1, ["limit of 16"]),
        ("[" * 100_000, 1, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_file_the_line_and_the_cause(source, line, words):
    message = error(source)
    assert message.startswith(f"c.yaml:{line}: ")
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("action", "good", "bad"),
    [
        (
            "network",
            "* a.example *.a.example a.example:443 *:443 localhost 10.0.0.0/8 127.0.0.1:80 ::1 [::1]:80 fd00::/8",
            "https://a.example a.example/b a.*.example *a.example a:0 a:65536 a:b 10.0.0.1/8 999.1.1.1 [::1 a,b :80",
        ),
        ("listen", "* 8080 0.0.0.0:8080 [::]:8080", "0 70000 web 0.0.0.0 a.example:80 80-90"),
        ("edit", "** ~ ~/a $HOME/a ${HOME}/a /a/* a$b ../a ~$*.docx", "~bob/a $PWD/a !a C:\\a *.{pem,key}"),
    ],
)
def test_patterns_are_checked(action, good, bad):
    def settings(pattern):
        return json.dumps({"permission": {action: {pattern: "deny"}}})

    assert [read(settings(pattern)).rules[0].pattern for pattern in good.split()] == good.split()
    for pattern in bad.split():
        assert f"bad pattern {pattern!r}" in error(settings(pattern))


def test_yaml_does_not_turn_patterns_into_numbers_or_truths():
    found = read("permission:\n  listen: {8080: allow}\n  bash: {yes: deny, 010: deny}\n  read: {~: ask}")
    assert [rule.pattern for rule in found.rules] == ["8080", "yes", "010", "~"]


def test_two_stars_in_a_name_and_a_trailing_slash_cross_folders():
    found = read('permission: {edit: {"src/**.pem": deny, "**/a": ask, "~/b/": ask}, bash: {"**a": ask}}')
    assert [rule.pattern for rule in found.rules] == ["src/**/*.pem", "**/a", "~/b/**", "**a"]


def test_the_shorthand_leaves_out_destructive_and_listen():
    assert set(permission.ACTIONS) - {rule.action for rule in read("permission: allow").rules} == {
        "destructive",
        "listen",
    }
    rules = read('permission: {edit: deny, "*": allow}').rules
    assert [rule.verdict for rule in rules if rule.action == "edit"][-1] == "deny"


def test_aliases_and_merges_keep_their_order():
    found = read("permission:\n  read: &both {a: deny, b: ask}\n  edit: {<<: *both, a: allow}")
    assert brief(found.rules)[2:] == [("edit", "b", "ask"), ("edit", "a", "allow")]


def test_an_alias_bomb_is_refused():
    bomb = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    assert "limit of 4 MiB" in error(bomb)
    assert "no anchor" in error("keys: &loop [*loop]")


def test_only_a_regular_file_of_modest_size_is_read(tmp_path):
    (tmp_path / "big").write_bytes(b"#" * (2**20 + 1))
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "dangling").symlink_to("gone")
    for name, cause in {"big": "1 MiB", "fifo": "regular", "home": "regular", "dangling": "does not exist"}.items():
        with pytest.raises(StoplineError, match=cause):
            read_source(str(tmp_path / name))


def test_the_cache_never_answers_for_other_contents():
    assert [read(f"profile: {name}").profile for name in "aabba"] == list("aabba")


PIECES = [*config.KEYS, "edit", "network", "allow", "&a ", "*a", "<<", ": ", "- ", "\n  ", "? ", *"{}[],\"'|>#!~\t\n\0"]


@given(st.one_of(st.binary(), st.lists(st.sampled_from(PIECES)).map("".join)), st.integers(0, 200), st.integers(0, 200))
def test_any_bytes_give_settings_or_an_error_with_a_line(noise, start, length):
    noise = noise.encode() if isinstance(noise, str) else noise
    for source in (
        noise,
        *(text.encode()[:start] + noise + text.encode()[start + length :] for text in (PASTED, PLAIN)),
    ):
        try:
            assert all(rule.verdict in ("allow", "ask", "deny") for rule in read(source).rules)
        except StoplineError as problem:
            assert re.match(r"c\.yaml:\d+: \S", str(problem))


with open(folders.shipped("profiles", "config.schema.json")) as schema_file:
    SCHEMA = json.load(schema_file)

FULL = {
    "$schema": "config.schema.json",
    "profile": "default",
    "permission": {"*": "ask", "edit": {"src/**": "allow"}, "bash": "deny"},
    "agent": {"a": {"permission": "deny"}},
    "routine": {"nightly": {"level": "brave"}},
    "keys": ["*.secret"],
    "not_keys": ["~/.env"],
    "placeholders": [".env"],
    "caches": "shared",
    "trust_my_channel_messages": True,
    "approve_setup_requests": False,
    "classifier": "judge --strict",
    "own_accounts": ["me@example.invalid"],
    "env": ["LICENSE_KEY"],
    "secrets": {"A_TOKEN": {"hosts": ["api.example.invalid"]}, "B_KEY": "real"},
}
VALUES = [None, "allow", "nonsense", "a*", [], ["a"], [["a"]], {}, {"a": "ask"}, {"a": {}}, {"edit": "deny"}]


def mutations(value):
    yield from VALUES
    if isinstance(value, dict):
        yield value | {"stranger": "allow"}
        for key, inner in value.items():
            yield from (value | {key: mutated} for mutated in mutations(inner))


def test_the_schema_names_what_the_loader_names():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]) == set(config.KEYS) == set(FULL)
    assert set(SCHEMA["$defs"]["permission"]["anyOf"][1]["properties"]) == {*permission.ACTIONS, "*"}
    routine = SCHEMA["properties"]["routine"]["additionalProperties"]
    assert routine["properties"]["level"]["enum"] == [*config.LEVELS, None]


def test_the_schema_and_the_loader_accept_the_same_settings():
    def loads(settings):
        try:
            return bool(read(json.dumps(settings)))
        except StoplineError:
            return False

    validator = jsonschema.Draft202012Validator(SCHEMA)
    assert loads(FULL) and validator.is_valid(FULL)
    assert [each for each in mutations(FULL) if loads(each) != validator.is_valid(each)] == []
