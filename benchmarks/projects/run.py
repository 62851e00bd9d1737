"""Install, build, test and commit in real projects, bare and guarded, on two days."""

import argparse
import collections
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import mirror
import yaml
from days import STEPS, Home, two_days

from stopline.base.trees import remove_tree

HERE = Path(__file__).resolve().parent
PLAN = yaml.safe_load((HERE / "projects.yaml").read_text())
MAX_SHOWN = 9
HEADING = "| Project | Language | With | Cards, day 1 | Day 2 | Differences |\n|---|---|---|---|---|---|"
GIT = "git -c user.name=Dev -c user.email=dev@example.invalid -c init.defaultBranch=main"


def make(target, script, folder):
    """Run a script that may use fetch.sh, unless an earlier run has made its target with the same one."""
    stamp = target.with_name(f"{target.name}.made")
    if stamp.exists() and stamp.read_text() == script:
        return
    remove_tree(str(target))
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        done = subprocess.run(
            ["bash", "-ec", f". {shlex.quote(str(HERE))}/fetch.sh\n{script}"],
            cwd=scratch,
            env={**os.environ, "FOLDER": str(folder)},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        sys.exit(f"{target} could not be made:\n{done.stdout}{done.stderr}")
    stamp.write_text(script)


def install_tools(folder):
    if subprocess.run(["dpkg", "--status", *PLAN["debian"]], capture_output=True).returncode:
        sys.exit(f"First: apt-get install --no-install-recommends {' '.join(PLAN['debian'])}")
    for registry, names in PLAN["tools"].items():
        target = folder / "tools" / registry
        make(target, f"tools_from_{registry} {target} {' '.join(names)}", folder)


def fetch(name, project, folder):
    target = folder / "sources" / name
    script = f"""from_{project["source"]}; mv ./*/ {target}; cd {target}; chown -R "$(id -u)" .
        {GIT} init -q; git add -f .; {GIT} commit -qm release\n{project.get("prepare", "")}
        printf '\\n.env\\n' | tee -a .gitignore $(ls .npmignore)
        git add -f .; {GIT} commit -q --amend --no-edit; git tag -f v1.0.0"""
    make(target, script, folder)
    return target


def faults_of(project, bare, guarded):
    """Each needless card and each difference. What fails bare would compare as equal, so it counts too."""
    needless, differences = [], []
    needs = collections.Counter(project.get("needs", {}))
    for number, (expected, day) in enumerate(zip(bare, guarded, strict=True), 1):
        for card in day.cards:
            needs[card["kind"]] -= 1
            if number > 1 or needs[card["kind"]] < 0:
                needless.append(card)
        for what, value in expected.outcome.items():
            if (other := day.outcome[what]) != value:
                lost, gained = sorted(value - other)[:MAX_SHOWN], sorted(other - value)[:MAX_SHOWN]
                differences.append(f"day {number}, {what}: bare {lost}, guarded {gained}")
            elif what.startswith(STEPS) and value != {"0"}:
                differences.append(f"day {number}, {what}: fails bare too, with {min(value)}")
        if not expected.outcome["results"]:
            differences.append(f"day {number}: no test ran bare")
    return needless, differences


def try_project(name, folder, settings):
    """Prints what happened, and gives the project's row of the table and whether all was well."""
    project = PLAN["projects"][name]
    source, before = fetch(name, project, folder), os.times()
    remove_tree(str(folder / name))
    bare, guarded = (
        two_days(Home(folder / name / way, source, settings), project, way == "guarded") for way in ("bare", "guarded")
    )
    needless, differences = faults_of(project, bare, guarded)
    seconds = sum(os.times()[:4]) - sum(before[:4])
    print(f"{name} ({seconds:.0f} s of CPU): {', '.join(sorted(bare[0].outcome['results'])[-3:])}")
    for number, day in enumerate(guarded, 1):
        for card in day.cards[:MAX_SHOWN]:
            mark = " NEEDLESS" if card in needless else ""
            print(f"  day {number}{mark}: {card['kind']}, {card['program']}: {card['action']} {card['target']}")
    print("".join(f"  DIFFERS on {each}\n" for each in differences), end="", flush=True)
    kinds = collections.Counter(card["kind"] for card in guarded[0].cards)
    first = ", ".join(f"{count} `{kind}`" for kind, count in kinds.items()) or 0
    cells = (name, project["language"], project["with"], first, len(guarded[1].cards), len(differences))
    return f"| {' | '.join(map(str, cells))} |", not (needless or differences)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(PLAN['projects'])}")
    parser.add_argument("--folder", type=Path, help="keep downloads, homes and logs here")
    options = parser.parse_args()
    if unknown := set(options.names) - PLAN["projects"].keys():
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch, mirror.serving() as address:
        folder = (options.folder or Path(scratch)).resolve()
        if shlex.quote(str(folder)) != str(folder):
            parser.error(f"the path {folder} must need no quoting in a shell")
        folder.mkdir(parents=True, exist_ok=True)
        install_tools(folder)
        registry = subprocess.check_output(["npm", "config", "get", "registry"], text=True).strip().rstrip("/")
        settings = {"TOOLS": f"{folder}/tools", "MIRROR": address, "NPM_REGISTRY": registry}
        rows = dict(try_project(name, folder, settings) for name in options.names or PLAN["projects"])
    print("", HEADING, *rows, sep="\n")
    return 0 if all(rows.values()) else 1


sys.exit(main())
