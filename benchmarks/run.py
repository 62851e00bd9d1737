"""Run each workload bare, under Stopline and under its peers, in turn, and print medians as ratios to bare."""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import agents
import calls
import commands
import files
import supervisor_cost
from harness import Box
from wrappers import install_peers, wrappers


def script(path, *arguments):
    sys.stdout.flush()
    subprocess.run([sys.executable, Path(__file__).with_name(path), *map(str, arguments)], check=True)


PARTS = {
    "agents": agents.report,
    "calls": calls.report,
    "terminal": supervisor_cost.terminal,
    "scale": supervisor_cost.scale,
    "memory": supervisor_cost.memory,
    "commands": commands.report,
    "network": lambda _, rounds: script("network.py", rounds),
    "relay": lambda box, rounds: script("relay.py", rounds, box.root / "peers"),
    "databases": lambda _, rounds: script("databases.py", rounds),
    "gates": lambda *_: script("gates.py"),
    "page": lambda *_: script("page.py"),
}


def workspace_in(folder):
    """Preparing takes a while, so a folder can be used again."""
    saved = folder / "box.pickle"
    if not saved.exists():
        box = Box(folder)
        (folder / "tmp").mkdir()
        real_home = Path.home()
        passed = {
            name: value for name, value in os.environ.items() if name.endswith(("CERT", "CERTS", "BUNDLE", "CERT_FILE"))
        }
        box.env |= {
            "TMPDIR": f"{folder}/tmp",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", f"{real_home}/.rustup"),
            **passed,
        }
        saved.write_bytes(pickle.dumps(box))
    return pickle.loads(saved.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the workloads and parts whose name holds one of these")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keep the workspace here, for the next run")
    parser.add_argument("--peers", type=Path, help="where the peers are, or are to be, installed")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()

    def wanted(name):
        return not options.words or any(word in name for word in options.words)

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        peers = None if options.no_peers else options.peers or folder / "peers"
        if peers:
            install_peers(peers)
        box = workspace_in(folder)
        files.report(box, wrappers(box.home, box.project, peers), options.rounds, wanted)
        for name, report in PARTS.items():
            if wanted(name):
                print()
                report(box, options.rounds)


main()
