"""Run each workload bare, under Stopline and under its peers, in turn, and print medians as ratios to bare."""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import agents
import calls
import commands
import features
import files
import shares
import supervisor_cost
from harness import Box
from wrappers import install_peers, wrappers


def script(path, *arguments):
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(path), *map(str, arguments)], check=True)


def fewer(rounds):
    """For a part whose every round is a median already, or is long."""
    return (rounds + 1) // 2


# In the order of docs/speed.md.
PARTS = {
    "agents": agents.report,
    "kernel": shares.kernel,
    "calls": calls.report,
    "cores": shares.cores,
    "features": lambda box, rounds: features.report(box, fewer(rounds)),
    "commands": lambda box, rounds: commands.report(box, fewer(rounds)),
    "gates": lambda *_: script("gates.py"),
    "page": lambda *_: script("page.py"),
    "network": lambda _, rounds: script("network.py", fewer(rounds)),
    "relay": lambda box, rounds: script("relay.py", fewer(rounds), box.peers),
    "databases": lambda _, rounds: script("databases.py", fewer(rounds)),
    "containers": lambda _, rounds: script("containers.py", fewer(rounds)),
    "supervisor": supervisor_cost.report,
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
    parser.add_argument("--peers", type=Path, default=Path("build/peers"), help="where the peers are installed")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--other", metavar="STOPLINE", help="another install's program, for a column of its own")
    options = parser.parse_args()

    def wanted(name):
        return not options.words or any(word in name for word in options.words)

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        box = workspace_in(folder)
        box.peers = options.peers.resolve()
        peers = None if options.no_peers else box.peers
        if peers:
            install_peers(peers)
        ways = wrappers(box.home, box.project, peers, options.other)
        parts = {"files": lambda box, rounds: files.report(box, ways, rounds, wanted)}
        parts |= {name: report for name, report in PARTS.items() if wanted(name)}
        failed = [name for name, report in parts.items() if not succeeds(name, report, box, options.rounds)]
    return f"These parts failed: {', '.join(failed)}" if failed else 0


def succeeds(name, report, box, rounds):
    """One part that lacks a program does not cost the rest. Only tables go to stdout."""
    start = time.monotonic()
    try:
        report(box, rounds)
    except Exception:
        traceback.print_exc()
        return False
    print(f"({name}: {time.monotonic() - start:.0f} s)", file=sys.stderr)
    return True


sys.exit(main())
