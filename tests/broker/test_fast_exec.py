"""Commands that a script runs in a loop, which the workers come to judge themselves."""

import pytest

LOOP = "for n in {1..60}; do : > f; rm f; done"


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("rm -r drafts", "destructive"),
        ("rm -r many", "destructive"),
        ("git checkout -- notes.txt", "destructive"),
        ("git wipe", "stop_line"),
        ("find drafts -delete", "destructive"),
        ("mv ~/other/one.txt .", "stop_line"),
        ("python3 -m twine upload notes.txt", "stop_line"),
    ],
)
def test_what_is_at_stake_still_asks(box, command, kind):
    box.setup(
        """mkdir drafts many; touch many/{1..300}; git add many; git commit -qm many
        git config alias.wipe 'reset --hard'; echo only | tee drafts/a many/150 notes.txt"""
    )
    result = box.run(f"{LOOP}; {command}")
    assert (result.kinds, result.status) == ([kind], 126)
    assert box.setup("cat drafts/a many/150 notes.txt ~/other/one.txt") == "only\n" * 3 + "outside-one\n"


def test_what_takes_a_longer_look_still_goes_ahead(box):
    result = box.run(f"{LOOP}; mkdir many; touch many/{{1..300}}; rm -r many src; git checkout -q -b other")
    assert (result.cards, result.status) == ([], 0)
    assert box.setup("ls; git branch --show-current") == "notes.txt\nother\n"


def test_a_bash_rule_still_applies(box):
    box.configure("permission: {bash: {'rm notes.txt': deny}}")
    assert box.run(f"{LOOP}; rm notes.txt").status == 126
    assert (box.project / "notes.txt").exists()


def test_the_workers_do_not_need_the_control_process(box):
    script = f"{LOOP}; touch ready; until test -e stopped; do :; done; {LOOP}; touch done"
    box.setup(
        f"""stopline run -- bash -c '{script}' & job=$!
        until test -e ready; do sleep 0.02; done; kill -STOP $job; touch stopped
        timeout 60 sh -c 'until test -e done; do sleep 0.02; done' && cp notes.txt in-time
        kill -CONT $job; wait $job"""
    )
    assert (box.project / "in-time").exists()
