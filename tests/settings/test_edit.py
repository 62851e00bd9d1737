import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from stopline.base.errors import StoplineError
from stopline.settings.edit import with_changes

pytestmark = pytest.mark.usefixtures("box")

RULE = {"permission": {"read": {"~/a": "allow"}}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "profile: ci\n"),
        ("# only a comment", "# only a comment\nprofile: ci\n"),
        ("# é😀\nprofile: 'old'  # why\nkeys: [a]\n", "# é😀\nprofile: ci  # why\nkeys: [a]\n"),
        ("Profile:\nkeys: [a]", "Profile: ci\nkeys: [a]"),
        ("---\nkeys:\n- a  # b\n...\n", "---\nkeys:\n- a  # b\nprofile: ci\n...\n"),
        ("keys: [a]\r\n# end\r\n", "keys: [a]\r\nprofile: ci\r\n# end\r\n"),
        ("classifier: |\n  judge\n", "classifier: |\n  judge\nprofile: ci\n"),
        ("agent:\n  a:\n    profile: x\n", "agent:\n  a:\n    profile: x\nprofile: ci\n"),
        ("{}", '{"profile": "ci"}'),
        ('{"keys": ["é😀"], "profile": "old"}', '{"keys": ["é😀"], "profile": "ci"}'),
        ('{\n\t"keys": []\n}\n', '{\n\t"keys": [], "profile": "ci"\n}\n'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_setting_the_profile_changes_nothing_else(before, after, encoding):
    assert with_changes(before.encode(encoding), "c", {"profile": "ci"}) == after.encode(encoding)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("permission:  # none\n", 'permission:  # none\n  read:\n    "~/a": allow\n'),
        (
            "permission:\n    edit: ask\nkeys: a\n",
            'permission:\n    edit: ask\n    read:\n      "~/a": allow\nkeys: a\n',
        ),
        ("permission:\n  read: {b: deny}\n", 'permission:\n  read: {b: deny, "~/a": "allow"}\n'),
        ("permission:\n  read:\n    ~/a: ask\n", "permission:\n  read:\n    ~/a: allow\n"),
    ],
)
def test_adding_a_rule(before, after):
    assert with_changes(before.encode(), "c", RULE).decode() == after


@pytest.mark.parametrize("before", ["permission: {read: deny}", "permission:\n  edit: &both {b: ask}\n  read: *both\n"])
def test_an_edit_that_would_change_more_is_refused(before):
    with pytest.raises(StoplineError, match="add this by hand"):
        with_changes(before.encode(), "c", RULE)


PATTERNS = st.text("ab *:#\"'é\\,{", min_size=1, max_size=5) | st.sampled_from(["no", "null", "1"])
PERMISSIONS = st.dictionaries(
    st.sampled_from(["read", "edit", "bash"]),
    st.dictionaries(PATTERNS, st.sampled_from(["allow", "deny"]), min_size=1, max_size=3),
    min_size=1,
)


@given(PERMISSIONS, PERMISSIONS, st.sampled_from([json.dumps, yaml.safe_dump]))
def test_any_rules_merge_into_any_file(old, new, dump):
    edited = with_changes(dump({"permission": old}).encode(), "c", {"permission": new, "profile": "ci"})
    merged = {action: old.get(action, {}) | new.get(action, {}) for action in old | new}
    assert yaml.safe_load(edited) == {"permission": merged, "profile": "ci"}
