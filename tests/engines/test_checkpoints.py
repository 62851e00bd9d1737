"""Each real engine's prompts start checkpoints."""

import re

import pytest
from engine_rig import HEADLESS

pytestmark = pytest.mark.engines


def test_a_prompt_starts_a_checkpoint_and_the_model_hears_of_an_undo(rig):
    rig.script(rig.shell("echo agent > notes.txt; until grep -q first notes.txt; do sleep 0.1; done"), rig.shell("ls"))
    result = rig.box.host(
        f"""{rig.inside} $RUN -- {HEADLESS[rig.name]} & until grep -q agent notes.txt; do sleep 0.1; done
        stopline undo --since last --yes; wait"""
    )
    assert re.search(r"Back to checkpoint 1 .* \"?go\"?\n", result.stdout), result.output
    assert "has undone these changes" in rig.heard() and "changed notes.txt" in rig.heard()
