import json
import shutil
import sys

import pytest
from harness import PROGRAMS, STOPLINE

pytestmark = pytest.mark.engines


def test_a_gated_server_under_an_engine_with_hooks_asks_once(box, rig_for):
    script = shutil.copy(PROGRAMS / "mcp_server.py", box.project)
    servers = {"office": {"command": STOPLINE, "args": ["mcp", "--", sys.executable, script]}}
    (box.project / "servers.json").write_text(json.dumps({"mcpServers": servers}))
    result = rig_for("claude").run(
        ("mcp__office__delete_file", {"path": str(box.other / "one.txt")}),
        ("mcp__office__tidy", {}),  # Only the gate sees this tool's hint.
        answers=["once", "deny"],
        command="claude -p go --mcp-config servers.json",
    )
    assert result.kinds == ["stop_line", "stop_line"], result.output
    assert (box.project / "calls.txt").read_text() == "deleted\n"
