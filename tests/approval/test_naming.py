import time

import pytest

from stopline.approval.named_grants import grant_for
from stopline.base.errors import StoplineError


@pytest.mark.parametrize(
    ("action", "place", "expected"),
    [
        ("read", "~/other/", "external read {home}/other"),
        ("Edit", "../other", "external write {home}/other"),
        ("delete", "link", "stop_line delete {home}/other"),
        ("run", "~/bin/new", "external run {home}/bin/new"),
        ("socket", "@abstract", "socket socket @abstract"),
        ("network", "API.Example.com.", "network connect api.example.com"),
        ("connect", "[0:0::1]:8080", "network connect [::1]:8080"),
        ("command", "/usr/bin/git", "command command git"),
        ("tool", "Search", "tool tool Search"),
        ("pay", "acct_1", "stop_line pay acct_1"),
    ],
)
def test_places(box, action, place, expected):
    (box.project / "link").symlink_to(box.other)
    assert " ".join(grant_for(action, place)[1:4]) == expected.format(home=box.home)


def test_a_task_grant_ends_and_a_stored_one_does_not():
    task, always = grant_for("tool", "a"), grant_for("tool", "a", always=True)
    assert (task.answer, round((task.expires - time.time()) / 3600)) == ("task", 12)
    assert (always.answer, always.expires) == ("always", None)


@pytest.mark.parametrize(
    ("action", "place", "message"),
    [
        ("raed", "/a", "did you mean 'read'"),
        ("key", "/a", "unknown action"),
        ("delete", "", "name the place"),
        ("pay", "*", "is a pattern"),
        ("read", "~/notes/**", "is a pattern"),
        ("network", "https://example.com/a", "did you mean 'example.com'"),
        ("network", "10.0.0.0/8", "a range"),
        ("command", "git status", "name a program"),
    ],
)
def test_what_names_no_one_place_is_refused(action, place, message):
    with pytest.raises(StoplineError, match=message):
        grant_for(action, place)
