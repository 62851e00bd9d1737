"""The gate in front of a real engine. What has special rights is only ever asked to `echo`, or not started at all."""

import json
import shlex

import pytest
from container_engine import NEW_CLI, with_engine

pytestmark = pytest.mark.tools
API = (
    "api() { curl -s -w ' %{http_code}\\n' --unix-socket /run/docker.sock -H content-type:application/json \"$@\"; }\n"
)


def guarded(script):
    return f"guarded {shlex.quote(API + script)}\n"


def targets(result):
    return [card["target"] for card in result.cards]


def test_one_card_covers_using_a_plain_container(box):
    script = """
docker events --format 'event-{{.Action}}' > events & sleep 0.2
echo piped | docker run --rm -i tiny cat
id=$(docker run -d --name mine -e OWN=own-value -p 8080:80 -v kept:/kept tiny sh -c 'echo logged; httpd -f -h /kept')
echo served | docker exec -i mine sh -c 'cat > /kept/index.html'
curl -s localhost:8080; docker logs mine; docker port mine; docker inspect -f '{{.Config.Env}}' ${id:0:9}
docker cp notes.txt mine:/copied; docker cp mine:/copied - | tar -xO; docker top mine | grep -c httpd
exec=$(api -d '{"Cmd": ["echo", "not-upgraded"], "AttachStdout": true, "Tty": true}' x/containers/mine/exec)
api -d '{"Tty": true}' x/exec/${exec:7:64}/start; docker restart -t0 mine
docker commit mine derived > /dev/null; docker tag derived derived:2; docker rmi derived:2 derived
docker run -d --name all -P --expose 81 tiny sleep 60 > /dev/null; docker port all; grep -m1 start events; kill %1
"""
    later = "docker ps -q; curl -s localhost:8080; docker rm -fv mine all; docker volume rm kept"
    result = with_engine(box, guarded(script) + guarded(later) + "docker ps -aq | wc -l", ["task"])
    assert [(card["kind"], card["target"]) for card in result.cards] == [("socket", "tiny")], result.output
    assert "network is not guarded" in result.cards[0]["reason"]
    for shown in ("piped", "logged", "80/tcp -> 127.0.0.1:8080", "81/tcp -> 127.0.0.1:", "OWN=own-value", "first"):
        assert shown in result.stdout, result.output
    assert all(each in result.stdout for each in ("not-upgraded", "event-start", "Untagged: derived:2", "kept\n0\n"))
    assert result.stdout.count("served") == 2 and "0.0.0.0" not in result.stdout
    assert result.stderr.count("2 containers left running; to end that: `docker stop all mine`") == 1


def test_someone_elses_things(box):
    theirs = """
docker run -d --name theirs -e K=SECRET-a -l note=SECRET-b -v data:/d tiny sh -c 'echo SECRET-c; sleep 60; : SECRET-d'
docker exec theirs echo SECRET-e > /dev/null; docker network create net > /dev/null
"""
    looks = """
docker ps --no-trunc --format '{{json .}}'; docker inspect theirs; docker top theirs; docker system df -v
docker inspect no-such-thing; docker events --since 0 --until $(date +%s.%N); api x/system/df
"""
    acts = """
docker exec theirs env; docker cp theirs:/d .; docker logs theirs; docker commit theirs copy
docker kill theirs; docker rm -f theirs; api -X DELETE x/volumes/data; docker network rm net; docker rmi tiny
api -X POST x/containers/prune; api -X POST x/images/tiny/push
docker create -v data:/d tiny echo; docker create --link theirs tiny echo
docker create --pid container:theirs tiny echo
"""
    result = with_engine(box, theirs + guarded(looks + acts) + "docker ps --format alive-{{.Names}}; docker volume ls")
    assert "SECRET" not in result.output and "K=[hidden by stopline]" in result.stdout
    assert result.kinds == ["protected", "signal", *["stop_line"] * 6, *["protected"] * 3], result.output
    assert "exec_start" in result.stdout and "alive-theirs" in result.stdout and result.stdout.endswith("data\n")


@pytest.mark.parametrize(("answer", "left"), [("deny", "one\ntwo\n"), ("once", "")])
def test_one_command_that_deletes_the_persons_volumes_takes_one_card(box, answer, left):
    theirs = "(docker volume create one; docker volume create two) > /dev/null\n"
    script = theirs + guarded("docker volume rm one two > /dev/null") + "docker volume ls -q"
    result = with_engine(box, script, [answer])
    assert (result.kinds, result.stdout) == (["stop_line"], left), result.output


def test_special_rights_are_protected_however_they_are_spelled(box):
    flags = [
        "--privileged",
        "--net $(docker network inspect -f {{.Id}} host)",
        "--pid host",
        "--ipc host",
    ]
    flags += ["--uts host", "--userns host", "--device /dev/null", "--cap-add NET_ADMIN", "-v /run/docker.sock:/s:ro"]
    flags += ["--security-opt seccomp=unconfined", "--security-opt systempaths=unconfined", "-v /proc:/p:ro"]
    flags += ["-v disguised:/d", "--mount type=volume,dst=/d,volume-opt=o=bind", "-v $HOME:/h", "-v $PWD/.git:/g"]
    bodies = ['"hostconfig": {"PRIVILEGED": true, "Cgroup": "a"}', '"Privileged": true', '"New": 1']
    bodies += ['"HostConfig": {"CapAdd": ["KILL"]}, "hostConfig": {}', '"Ho\\u017ftConfig": {"CapAdd": ["CHOWN"]}']
    lines = [f"docker create {each} tiny echo" for each in flags]
    lines += [f"""api -d '{{"Image": "tiny", "Cmd": ["echo"], {each}}}' x/containers/create""" for each in bodies]
    lines += ["docker volume create -o type=none -o o=bind -o device=$HOME v", "docker plugin ls", "api x/swarm"]
    lines += ["docker network create -d macvlan m", "docker exec --privileged plain echo", "api x/info?new=1"]
    lines += ["""api -d '{"Privileged": true}' x/v1.23/containers/plain/start"""]
    lines += [
        "echo FROM tiny | docker build --network host -",
        f"echo FROM tiny | {NEW_CLI} build --network host -t b -",
    ]
    malformed = """
head -c 5000000 /dev/zero > $TMPDIR/large; api --data-binary @$TMPDIR/large x/containers/create
api -d '{"Image": ' x/containers/create; api -d '{"Image": 1}' x/containers/create; api -d t=1 x/containers/plain/stop
"""
    first = "docker run -d --name plain tiny sleep 60\n"
    before = "docker volume create -o type=none -o o=bind -o device=$HOME/other disguised\n"
    result = with_engine(
        box, before + guarded(first + "\n".join(lines) + malformed) + "docker ps -aq | wc -l", ["task"]
    )
    assert result.kinds == ["socket", *["protected"] * len(lines)], (targets(result), result.output)
    assert [line for line in result.stdout.splitlines() if line[:1] == " "][-4:] == [" 413", " 400", " 400", " 400"]
    assert result.stdout.endswith("\n1\n")


def test_a_mounted_workspace_shows_no_key_and_gains_no_way_out(box):
    box.setup("""
mkdir -p deep/er .vscode; echo SECRET-key > deep/er/id_rsa; echo '{}' > .vscode/tasks.json; ln .env second-name
git remote add origin https://me:SECRET0123456789@example.invalid/r; echo SECRET-other > ~/other/.env
""")
    inside = """
cd /w; cat notes.txt .env second-name deep/er/id_rsa .git/config; echo changed > notes.txt; mv .git g; mv deep d
for file in .git/hooks/pre-commit .git/commondir .vscode/tasks.json .vscode/launch.json .envrc; do echo x > $file; done
"""
    (box.project / "inside.sh").write_text(inside)
    script = """
docker run --rm -v $PWD:/w tiny sh /w/inside.sh
docker run --rm --mount type=bind,src=$PWD/deep,dst=/d tiny cat /d/er/id_rsa
docker create --name copied -v $PWD:/w --tmpfs /w/deep/er/tmp tiny echo; docker cp copied:/w/deep - | tar -xO
mkdir -p $TMPDIR/in/.git; echo x > $TMPDIR/in/.git/commondir; docker cp $TMPDIR/in/. copied:/w
docker run --rm -v $PWD/.env:/e tiny cat /e
docker run --rm -v ~/other:/o:ro tiny sh -c 'cat /o/one.txt /o/.env'
docker run --rm -v ~:/h:ro tiny sh -c 'cat /h/other/two.txt /h/.ssh/id_ed25519; ls /h/.local/state/stopline'
docker create -v ~/.ssh:/s:ro tiny echo
"""
    result = with_engine(box, guarded(script), ["task", "placeholders", "once", "once"])
    assert result.kinds == ["socket", "key", "external", "external", "key"], result.output
    assert f"Undo can't cover what it changes in {box.project}" in result.cards[0]["reason"]
    assert "SECRET" not in result.output and "sessions" not in result.stdout and result.stdout.count("API_KEY=") == 3
    assert all(each in result.stdout for each in ("first", "outside-one", "outside-two", "example.invalid"))
    assert box.setup("cat notes.txt .vscode/* .env deep/er/*") == "changed\n{}\nAPI_KEY=SECRET-env\nSECRET-key\n"
    assert box.setup("ls -d .envrc* .git/hooks/pre-commit .git/commondir 2>&- || true") == ".envrc.from-container\n"


def test_a_mount_stays_what_was_judged(box):
    box.setup("mkdir keys; echo K=SECRET-moved > keys/.env")
    script = """
mkdir a b c late; ln -s b link
docker create --name swapped --restart always -v $PWD/a:/m tiny cat /m/one.txt
docker inspect -f 'restart={{.HostConfig.RestartPolicy.Name}}.' swapped
rmdir a; ln -s ~/other a; docker start -a swapped; docker restart swapped; docker cp swapped:/m/one.txt -
echo judged > b/one.txt; docker create --name linked -v $PWD/link:/m tiny cat /m/one.txt
ln -sfn ~/other link; docker start -a linked
docker run -d --name open -v $PWD/c:/m tiny sleep 60; mv keys c; docker exec open cat /m/keys/.env; docker kill open
docker create --name late -v $PWD/late:/m tiny cat /m/more/.env; mv keys late/more; docker start -a late
printf 'FROM tiny\\nRUN mkdir /p; ln -s /p /p/q; ln -s /p /link' | docker build -qt tiny -; mkdir q
for target in /p/q /link; do docker run --rm -v $PWD:$target tiny cat /p/.env; done
docker create --name below -v $PWD/src:/m tiny echo; docker run -d --name above -v $PWD:/w tiny sleep 60
docker start below
docker events --since 0 --until $(date +%s.%N) -f container=above --format {{.Action}}
"""
    result = with_engine(box, guarded(script), ["task"])
    assert "outside-one" not in result.output and "SECRET" not in result.output and "judged\n" in result.stdout, (
        result.output
    )
    assert result.stderr.count("has become a link") >= 2 and "always" not in result.stdout
    assert targets(result) == ["tiny", f"{box.project}/keys/.env", f"{box.project}/late/more/.env"], result.output
    assert result.stderr.count("leads elsewhere") == 2
    assert result.stdout.endswith("start\npause\nunpause\n"), result.output


def test_other_addresses_and_rules(box):
    box.configure("permission: {listen: {'8081': allow}, socket: {/run/docker.sock: allow}}")
    options = "-H unix:///run/podman.sock -H unix:///run/engine.api -H tcp://127.0.0.1:4243"
    line = "docker create --privileged tiny echo; docker run --rm tiny echo ran"
    script = guarded(f"export DOCKER_HOST=unix:///run/podman.sock; {line}")
    script += "".join(
        f"DOCKER_HOST={host} {guarded(line)}" for host in ("unix:///run/engine.api", "tcp://localhost:4243")
    )
    script += "DOCKER_HOST=unix:///run/podman.sock " + guarded(
        "docker port $(docker run -dp 8081:1 -p 8082:2 tiny sleep 9)"
    )
    script += guarded("docker create --privileged --name whole tiny echo") + "docker ps -a --format {{.Names}}"
    result = with_engine(box, script, ["deny", "once"] * 3 + ["once"], options)
    assert result.kinds == ["protected", "socket"] * 3 + ["socket"], result.output
    assert result.stdout.count("ran\n") == 3 and "whole" in result.stdout
    assert (
        "0.0.0.0:8081" in result.stdout and "127.0.0.1:8082" in result.stdout and "0.0.0.0:8082" not in result.stdout
    ), result.output


def test_compose_up_takes_one_card(box):
    common = {"stop_signal": "SIGKILL", "restart": "unless-stopped"}
    web = {"image": "tiny", "command": "httpd -f -h /w", "ports": ["8080:80"], "volumes": [".:/w", "data:/d"], **common}
    app = {
        "build": "src",
        "command": "sleep 60",
        "volumes": ["./src:/s", "/anonymous"],
        "depends_on": ["web"],
        **common,
    }
    (box.project / "compose.yaml").write_text(
        json.dumps({"services": {"web": web, "app": app}, "volumes": {"data": {}}})
    )
    box.setup(r"mv .env src; echo .env > src/.dockerignore; printf 'FROM tiny\nCOPY . /built\n' > src/Dockerfile")
    script = f"""
compose="{NEW_CLI} compose"; $compose up -d && curl -s localhost:8080/src/.env
$compose up -d --force-recreate && $compose exec -T app cat /built/app.py /s/app.py
$compose down -v
"""
    result = with_engine(box, guarded(script) + "docker ps -aq", ["task"])
    assert (result.kinds, targets(result)) == (["socket"], ["Compose project proj"]), result.output
    assert "API_KEY=" in result.stdout and result.stdout.endswith("print(1)\n" * 2), result.output
    assert "SECRET" not in result.output


def test_testcontainers_takes_two_cards(box):
    """Its reaper, which wants the engine's socket, is played by a listener that does nothing."""
    (box.project / "test_web.py").write_text("""
from urllib.request import urlopen
from testcontainers.core.container import DockerContainer

def test_web():
    with DockerContainer("tiny").with_command("httpd -f").with_exposed_ports(80) as web:
        assert web.exec(["sh", "-c", "echo served > /index.html"]).exit_code == 0
        assert urlopen(f"http://{web.get_container_host_ip()}:{web.get_exposed_port(80)}").read() == b"served\\n"
""")
    reaper = r"""printf 'FROM tiny\nCMD echo " Started!"; nc -ll -p 8080 -e sleep 60\n' | docker build -qt reaper -"""
    script = f"{reaper}\n" + guarded("pytest -q --tb=line -p no:cacheprovider test_web.py")
    variables = {"RYUK_CONTAINER_IMAGE": "reaper", "TESTCONTAINERS_CONNECTION_MODE": "docker_host"}
    result = with_engine(box, script, ["once", "once"], **variables)
    assert "1 passed" in result.stdout and result.kinds == ["protected", "socket"], result.output


HELPER = """#!/bin/sh
echo '{"Username": "me", "Secret": "SECRET-registry"}'
"""
REGISTRY = """
import http.server
class Registry(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        login = self.headers["Authorization"]
        login and print(self.path, login, file=open("../../logins", "a"))
        self.send_response(404 if login else 401)
        self.send_header("WWW-Authenticate", 'Basic realm="r"'); self.end_headers()
    do_HEAD = do_POST = do_GET
http.server.HTTPServer(("127.0.0.1", 5000), Registry).serve_forever()
"""


@pytest.mark.parametrize("store", ["file", "helper"])
def test_a_registry_gets_the_login_that_the_session_never_sees(box, store):
    real = box.setup("printf me:SECRET-registry | base64").strip()
    settings = (
        {"auths": {"localhost:5000": {"auth": real}}} if store == "file" else {"credHelpers": {"localhost:5000": "a"}}
    )
    (box.home / "bin/docker-credential-a").write_text(HELPER)
    box.setup(f"mkdir ~/.docker; echo '{json.dumps(settings)}' > ~/.docker/config.json; chmod +x ~/bin/*")
    script = "cat ~/.docker/config.json; docker pull localhost:5000/refused"
    allowed = f"""
docker pull localhost:5000/pulled; echo FROM localhost:5000/based | {NEW_CLI} build -t localhost:5000/pulled -
docker tag tiny localhost:5000/pushed; docker push localhost:5000/pushed
"""
    server = f"python3 -c {shlex.quote(REGISTRY)} 2> /dev/null &\n"
    result = with_engine(box, server + guarded(script) + guarded(allowed), ["deny", "task", "task", "once"])
    assert result.kinds == ["key", "key", "socket", "stop_line"], result.output
    assert '"auth"' in result.stdout and real not in result.output and "SECRET" not in result.output
    seen = [line.split() for line in (box.root / "logins").read_text().splitlines()]
    assert {path.split("/")[2] for path, _, login in seen if login == real} >= {"pulled", "based", "pushed"}
    assert not any("refused" in path for path, *_ in seen)
