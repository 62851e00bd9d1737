"""What the container gate adds to a request, at a small size and at ten times that, on an engine that this starts.

make benchmark ONLY=containers [ROUNDS]
"""

import json
import statistics
import sys
import tempfile

import container_engine
from harness import Box

SIZES = ((10, 1_000), (100, 10_000))  # containers to list, and files to mount
PROGRAM = """
import json, os, sys, time, docker
api, (count, files) = docker.from_env().api, map(int, sys.argv[1:])
def timed(action, times):
    taken = []
    for _ in range(times):
        start = time.perf_counter(); action(); taken.append(time.perf_counter() - start)
    return sorted(taken)[times // 2] * 1000
def run():
    host = {"Binds": [f"{os.getcwd()}/{files}:/w"], "NetworkMode": "none"}
    id = api.create_container("tiny", "true", host_config=host)
    api.start(id); api.wait(id); api.remove_container(id)
print(json.dumps({
    "a ping": timed(api.ping, 50),
    f"listing {count} containers": timed(lambda: api.containers(all=True, limit=count), 10),
    f"a run that mounts {files:,} files": timed(run, 1),
}))
"""


def main(rounds=3):
    if not container_engine.is_installed():
        print("The container gate is not measured: that needs root, and the engine that .ci/run unpacks.")
        return
    with tempfile.TemporaryDirectory() as home:
        box = Box(home)
        box.configure("permission: {socket: {tiny: allow}}")
        (box.project / "program.py").write_text(PROGRAM)
        script = "tar -cT /dev/null | docker import - empty > /dev/null\n"
        script += f"""python3 -c 'import docker; a = docker.from_env().api
for n in range({SIZES[-1][0]}): a.create_container("empty", "none", environment=["A=b"])'\n"""
        for count, files in SIZES:
            box.setup(f"mkdir -p {files}/{{1..{files // 100}}}; touch {files}/{{1..{files // 100}}}/{{1..100}}.txt")
            line = f"python3 program.py {count} {files}"
            script += f"{line}; guarded '{line}'\n" * int(rounds)
        box.setup("git add .; git commit -qm files")
        result = container_engine.with_engine(box, script, timeout=300)
    runs = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(runs) == 2 * len(SIZES) * int(rounds) and not result.cards, result.output
    print(f"| Median of {rounds} rounds, ms | bare | guarded | added | ratio |\n|---|---|---|---|---|")
    for name in sorted({name for run in runs for name in run}, key=lambda name: (name[:5], len(name))):
        bare, guarded = (statistics.median(run[name] for run in runs[side::2] if name in run) for side in (0, 1))
        print(f"| {name} | {bare:.1f} | {guarded:.1f} | {guarded - bare:.1f} | {guarded / bare:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
