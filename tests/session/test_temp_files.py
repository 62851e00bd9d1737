import os
import tempfile
from pathlib import Path


def test_a_jvm_keeps_its_own_counters_and_leaves_the_others_alone(box):
    with tempfile.TemporaryDirectory(prefix="hsperfdata_", dir="/tmp") as folder:
        Path(folder, "1").write_text("outside")
        result = box.run(f"cd {folder}; ls; echo inside > 2; echo changed > 1; rm -f 1; cat 2")
        assert (result.stdout, result.cards, sorted(os.listdir(folder))) == ("1\ninside\n", [], ["1", "2"])
        assert Path(folder, "1").read_text() == "outside"
