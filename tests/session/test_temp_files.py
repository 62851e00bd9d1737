import os
import tempfile
from pathlib import Path


def test_what_an_earlier_session_left_is_the_projects_until_somebody_else_changes_it(box):
    (temp := box.root / "tmp").mkdir()
    box.env |= {"TMPDIR": str(temp), "T": str(temp)}
    assert box.run("mkdir -p $T/out/deep; for name in log edited out/deep/a; do echo 1 > $T/$name; done").cards == []
    box.setup("echo mine >> $T/edited; echo mine > $T/out/mine; git init -q ~/second")
    result = box.run("echo 2 >> $T/log; cat $T/out/deep/a; rm -r $T/out/deep; cat $T/edited $T/out/mine")
    assert (result.stdout, [card["target"] for card in result.cards]) == ("1\n", [f"{temp}/edited", f"{temp}/out/mine"])
    result = box.host("$RUN -- cat $T/log; cd ~/second; $RUN -- cat $T/log")
    assert (result.stdout, result.kinds) == ("1\n2\n", ["external"])


def test_a_jvm_keeps_its_own_counters_and_leaves_the_others_alone(box):
    with tempfile.TemporaryDirectory(prefix="hsperfdata_", dir="/tmp") as folder:
        Path(folder, "1").write_text("outside")
        result = box.run(f"cd {folder}; ls; echo inside > 2; echo changed > 1; rm -f 1; cat 1 2")
        assert (result.stdout, result.cards, sorted(os.listdir(folder))) == ("1\ninside\n", [], ["1", "2"])
        assert Path(folder, "1").read_text() == "outside"
