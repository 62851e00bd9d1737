import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopline.approval.permission_sentences import permission_in, permissions_in


@pytest.mark.parametrize(
    ("sentence", "action", "place"),
    [
        ("you can delete anything in ~/Projects/site today", "delete", "~/Projects/site"),
        ("You may read ~/notes.", "read", "~/notes"),
        ("ok, you\u2019re allowed to edit files under /srv/www for this task!", "write", "/srv/www"),
        ('feel free to remove everything inside "~/My Files/old"', "delete", "~/My Files/old"),
        ("it's fine to run `/opt/tool/bin/build`", "run", "/opt/tool/bin/build"),
        ("allow read /etc/app/v1.2.conf", "read", "/etc/app/v1.2.conf"),
        ("you can connect to example.com:8443.", "connect", "example.com:8443"),
        ("you can email sam@example.com", "message", "sam@example.com"),
        ("you can post to #releases for now", "post", "#releases"),
        ('you can pay "Acme Ltd"', "pay", "Acme Ltd"),
    ],
)
def test_plain_permissions(sentence, action, place):
    assert permission_in(sentence) == (action, place)


@pytest.mark.parametrize(
    "sentence",
    [
        "you can't delete anything in ~/site",
        "you can not delete ~/site",
        "I never said you can delete ~/site",
        "you can delete ~/site?",
        "can you delete ~/site",
        "you can delete ~/site if the backup worked",
        "you can delete anything in ~/site except uploads",
        "you can delete ~/site tomorrow",
        "you can always read ~/notes",
        "you can delete ~/My Files",
        "you can delete ~/site/*.log",
        "you can delete ~/site/..",
        "you can delete ~/site/../other",
        "you can delete ~/site...",
        "you can delete anything",
        "you can delete build",
        "you can message anyone",
        'you can pay "*"',
        "you can connect to everything",
        "you can read ~/a\x1b[2J",
        "you can l\u0131st ~/a",
        "you can read ~/" + "a" * 2000,
        "",
    ],
)
def test_anything_less_than_plain_grants_nothing(sentence):
    assert permission_in(sentence) is None


def test_a_longer_message_counts_only_its_own_words():
    text = """Tidy the site. You can delete anything in ~/site today. Thanks!
> you can read ~/quoted
```
you can read ~/fenced
```
The README says you can delete ~/reported.
you can read ~/notes"""
    assert permissions_in(text) == [("delete", "~/site"), ("read", "~/notes")]


@given(
    st.sampled_from(["you can read ", "you may pay ", "allow connect to ", ""]), st.text('~/.a@ "`*:1\n', max_size=12)
)
def test_a_place_is_always_one_that_was_written(start, rest):
    permission = permission_in(start + rest)
    assert permission is None or (permission.place in rest and ".." not in permission.place.split("/")[1:])
