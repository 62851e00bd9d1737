"""The team's file, laid over /etc in a mount namespace of the test's own."""

import json
import shlex

TEAM = """
profile: default
keys: [customers.csv]
permission:
  read: {"~/other/one.txt": deny, "~/other/two.txt": ask, "~/shared/**": allow}
"""
OWN = """
not_keys: [~/proj/customers.csv]
permission: {read: {"~/other/**": allow}}
"""


def test_nothing_loosens_the_teams_rules(box):
    (box.root / "etc/stopline").mkdir(parents=True)
    (box.root / "etc/stopline/config.yaml").write_text(TEAM)
    box.configure(OWN)
    box.setup("mkdir ~/shared; echo teams-own > ~/shared/a; echo SECRET > customers.csv; echo loose > ~/loose")
    box.setup("script -qec 'stopline allow read ~/other --always' /dev/null")
    reads = "cat ~/other/one.txt ~/other/two.txt ~/shared/a customers.csv ~/loose"
    script = f"""
        mount -t overlay overlay -o lowerdir={box.root}/etc:/etc /etc
        stopline check --json --profile no-limits --delete ~/loose; $RUN -- {reads}
    """
    result = box.host(f"unshare -rm bash -c {shlex.quote(script)}")
    checked, *shown = result.stdout.splitlines()
    assert (json.loads(checked)["verdict"], shown) == ("ask", ["teams-own"]), result.output
    assert [card["target"].rpartition("/")[2] for card in result.cards] == ["two.txt", "customers.csv", "loose"]
    assert "/etc/stopline/config.yaml" in result.stderr
