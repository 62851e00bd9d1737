import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.base import folders
from stopline.base.errors import StoplineError
from stopline.settings.model import Limits
from stopline.settings.profiles import HEADER_KEYS, find_profile, profile_files, read_profile

pytestmark = pytest.mark.usefixtures("box")

CUSTOM = """name: custom
description: My custom policy.
level: accept-edits
mode: manual_review
blockedTopics: payroll details, legal advice
alwaysQueueTopics: [pricing, customer commitments]
preferAskWhenUncertain: no
notes: keep replies concise, avoid promises
---
Extra instructions.

---
More.
"""


def read(text):
    return read_profile(text.encode() if isinstance(text, str) else text, "/p/custom.md")


def test_the_shipped_profiles():
    found = {name: find_profile(name) for name in profile_files()}
    assert {name: (each.level, each.mode, each.never_ask) for name, each in found.items()} == {
        "default": ("auto", "manual_review", False),
        "engineering": ("auto", "manual_review", False),
        "product": ("edits", "manual_review", False),
        "investor": ("ask", "manual_review", False),
        "ci": ("auto", "manual_review", True),
        "yolo": ("full", "auto_send_low_risk", False),
        "no-limits": ("no-limits", "auto_send_low_risk", False),
    }
    assert not found["yolo"].prefer_ask_when_uncertain
    assert [name for name, each in found.items() if each.rules] == ["ci"]


@pytest.mark.parametrize(
    "source",
    [
        CUSTOM,
        "---\n" + CUSTOM,
        "\n\n# A title\n--- \n" + CUSTOM,
        CUSTOM.replace("\n", "\r\n"),
        ("---\n" + CUSTOM).encode("utf-8-sig"),
        CUSTOM.encode("utf-16"),
        CUSTOM.replace("blockedTopics", "blocked_topics").replace("level: accept-edits", "Level: Edits"),
    ],
)
def test_a_header_and_a_body(source):
    profile = read(source)
    assert (profile.name, profile.level, profile.prefer_ask_when_uncertain) == ("custom", "edits", False)
    assert profile.blocked_topics == ("payroll details", "legal advice")
    assert profile.always_queue_topics == ("pricing", "customer commitments")
    assert profile.instructions == "keep replies concise, avoid promises\n\nExtra instructions.\n\n---\nMore."


def test_limits_take_units():
    profile = read("limits: {wall_time: 1.5h, processes: 200, memory: 2 GiB, file_size: 500MB}")
    assert profile.limits == Limits(5400, 200, 2 << 30, 500_000_000)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("---\nlevel: atuo\n---\n", ":2: unknown level 'atuo'; did you mean 'auto'"),
        ("blockedTopic: a\n---\n", ":1: unknown profile setting 'blockedTopic'; did you mean 'blockedTopics'"),
        ("level:\n---\n", ":1: expected a level"),
        ("# Title\n\nOnly prose.\n", ":3: expected a map"),
        ("name: a\n---\nlevel: ask\n---\n", ":3: 'level' is below the --- that ends the header"),
        ("\n", ":1: the profile is empty"),
        ("notes: do this: then that\n", ":1: not valid YAML"),
        ("limits: {memory: 512}", ":1: bad memory '512'"),
        ("limits: {memory: 1.024GB}", ":1: bad memory"),
        ("limits: {wall_time: 0s}", ":1: bad wall_time"),
        ("limits: {processes: -1}", ":1: bad processes"),
    ],
)
def test_errors(source, message):
    with pytest.raises(StoplineError, match=re.escape("/p/custom.md" + message)):
        read(source)


def test_finding_the_users_profiles(box):
    folder = box.home / ".config/stopline/policies"
    folder.mkdir()
    (folder / "Default.md").write_text("level: ask\n")
    (folder / "file-name.md").write_text("name: header-name\n")
    (folder / "broken.md").write_text("level: nope\n")
    assert find_profile("default").level == "ask"
    assert find_profile("header-name").name == "file-name"
    for name, message in {"broken": "broken.md:1", "investr": "did you mean 'investor'", "../x": "unknown"}.items():
        with pytest.raises(StoplineError, match=message):
            find_profile(name)


def test_the_example_that_a_drafting_agent_gets_is_valid_and_complete():
    example = Path(folders.shipped("profiles", "drafting.md")).read_text().split("```")[1].removeprefix("markdown")
    assert len(read(example).rules) == 5
    assert [key for key in HEADER_KEYS if f"\n{key}:" not in example] == ["notes"]


PIECES = [*HEADER_KEYS, "---\n", "memory", "9", "GB", ": ", "- ", "\n  ", *"{}[],\"'|>#&*\t\r\n"]


@given(st.one_of(st.binary(), st.lists(st.sampled_from(PIECES)).map("".join)), st.integers(0, 250), st.integers(0, 40))
def test_any_bytes_give_a_profile_or_an_error_with_a_line(noise, start, length):
    noise = noise.encode() if isinstance(noise, str) else noise
    for source in (noise, CUSTOM.encode()[:start] + noise + CUSTOM.encode()[start + length :]):
        try:
            assert read(source).level in ("edits", "auto")
        except StoplineError as problem:
            assert re.match(r"/p/custom\.md:\d+: \S", str(problem))
