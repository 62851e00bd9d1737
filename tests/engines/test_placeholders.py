"""Under each real engine, a command uses a secret, while the engine's own traffic is left alone."""

import pytest
from engine_rig import URL

pytestmark = pytest.mark.engines
VALUE = "REAL-a81Kf0zQ7pLm2Xw9"


def test_a_command_uses_a_secret_that_the_model_never_reads(rig):
    rig.box.env["SHOP_AUTH"] = VALUE
    rig.box.configure('permission: {network: {"127.0.0.1": allow}}')
    call = rig.shell(f'echo "is $SHOP_AUTH"; curl -so /dev/null -H "X-Api-Key: $SHOP_AUTH" {URL}/shop')
    result = rig.run(call, answers=["once"])
    assert [(card["action"], card["program"]) for card in result.cards] == [("use", "curl")], result.output
    assert "is stopline" in rig.heard() and VALUE not in rig.heard() and "cert" not in result.stderr.lower()
    assert [record["path"] for record in rig.log() if record["event"] == "use"] == ["/shop"]
