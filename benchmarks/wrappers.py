"""The ways to run a command: bare, under Stopline or the probe, and under each peer with the .env denied."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

PROBE = [sys.executable, str(Path(__file__).with_name("probe.py"))]
PEERS = ("sandlock", "sandbox-runtime")
_SANDLOCK = """
import os, sys, sandlock
here = os.getcwd()
box = sandlock.Sandbox(
    fs_readable=["/"], fs_writable=[here, os.environ["TMPDIR"], os.environ["HOME"] + "/.cargo", "/dev"],
    fs_denied=[here + "/.env"], cwd=here,
)
sys.exit(box.run_interactive(sys.argv[1:]))
"""


def install_peers(folder: Path) -> None:
    if missing := [name for name in ("bwrap", "socat", "rg") if not shutil.which(name)]:
        sys.exit(f"sandbox-runtime needs {', '.join(missing)}. On Debian: apt install bubblewrap socat ripgrep")
    if not (folder / "bin/srt").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "sandlock==0.9.0"], check=True)
        subprocess.run(
            ["npm", "install", "--silent", "-g", "--prefix", folder, "@anthropic-ai/sandbox-runtime@0.0.78"], check=True
        )


def wrappers(home: Path, workspace: Path, peers: Path | None, other: str | None) -> dict[str, list[str]]:
    found = {"bare": [], "Stopline": [str(Path(sys.executable).with_name("stopline")), "run", "--"]}
    if other:
        found["the other Stopline"] = [other, "run", "--"]
    found["empty probe"] = PROBE
    if peers:
        files = {"denyRead": [f"{workspace}/.env"], "allowWrite": [str(home), "/tmp"], "denyWrite": []}
        (home / ".cargo").mkdir(exist_ok=True)
        settings = home / "srt.json"
        settings.write_text(json.dumps({"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": files}))
        found["sandlock"] = [f"{peers}/bin/python", "-c", _SANDLOCK]
        found["sandbox-runtime"] = [f"{peers}/bin/srt", "-s", str(settings), "--"]
    return found
