"""Real clients use a placeholder. Only the system's bundle has the lab's certificate, and no variable names one."""

import hashlib
import io
import json
import os
import shlex
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from far_api import AWS_KEY
from lab import FAR, HERE, python

pytestmark = pytest.mark.tools
TOKEN = "REAL-a81Kf0zQ7pLm2Xw9"
PRIVATE = "api.example.test/api/private"


@pytest.fixture
def run(near, lab):
    lab.write_etc("hosts", f"127.0.0.1 localhost own.example.test\n{FAR} api.github.com\n")
    near.allow("network", "allow")
    near.env |= {"API_TOKEN": TOKEN, "URL": f"https://{PRIVATE}/a"}
    near.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    trusting = f"mount --bind {lab.www}/tls.crt /etc/ssl/certs/ca-certificates.crt"

    def run(script, outsider="print()", cards=1, **variables):
        result = near.beside(outsider, f"set -e\n{script}", ["task"] * cards, as_root=trusting, timeout=90, **variables)
        assert (result.status, result.kinds) == (0, ["key"] * cards), (result.output, result.cards)
        assert "REAL" not in result.output
        return result.stdout

    return run


def publish(lab, path, content):
    (file := lab.www / "private" / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


def archive(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def test_npm_and_pnpm_install_from_a_private_registry(run, lab, near):
    package = {"name": "p", "version": "4.2.0"}
    tarball = archive({"package/package.json": json.dumps(package), "package/index.js": "console.log('from p')"})
    dist = {"tarball": f"https://{PRIVATE}/npm/p.tgz", "shasum": hashlib.sha1(tarball).hexdigest()}
    publish(lab, "npm/p.tgz", tarball)
    versions = {"dist-tags": {"latest": "4.2.0"}, "versions": {"4.2.0": package | {"dist": dist}}}
    publish(lab, "npm/p", json.dumps(package | versions))
    (near.home / ".npmrc").write_text(f"registry=https://{PRIVATE}/npm/\n//{PRIVATE}/npm/:_authToken=${{API_TOKEN}}\n")
    near.configure("{}")  # One card covers the host too.
    script = """for tool in 'npm install --no-audit' 'pnpm add --store-dir store'; do
        (mkdir ${tool%% *}; cd ${tool%% *}; echo {} > package.json; $tool p >&2; node -r p -e ''); done"""
    assert run(script, XDG_CACHE_HOME=f"{near.project}/c") == "from p\n" * 2


def test_pip_and_uv_install_with_a_password_in_the_index(run, lab):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as wheel:
        wheel.writestr("greet.py", "")
        wheel.writestr("greet-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1\n")
        wheel.writestr("greet-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greet-1.dist-info/RECORD", "")
    publish(lab, "simple/greet/greet-1-py3-none-any.whl", packed.getvalue())
    publish(lab, "simple/greet/index.html", '<a href="greet-1-py3-none-any.whl">greet-1-py3-none-any.whl</a>')
    index = f"https://dev:{TOKEN}@{PRIVATE}/simple/"
    script = "python3 -m pip install -q -t a greet; uv pip install -q --target b greet; ls ?/greet.py"
    assert run(script, API_TOKEN="", PIP_INDEX_URL=index, UV_INDEX_URL=index) == "a/greet.py\nb/greet.py\n"


def test_cargo_fetches_from_a_private_registry(run, lab):
    crate = archive(
        {"greet-1.0.0/Cargo.toml": '[package]\nname="greet"\nversion="1.0.0"', "greet-1.0.0/src/lib.rs": ""}
    )
    entry = {"name": "greet", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
    publish(lab, "cargo/config.json", json.dumps({"dl": f"https://{PRIVATE}/cargo", "auth-required": True}))
    publish(lab, "cargo/gr/ee/greet", json.dumps(entry))
    publish(lab, "cargo/greet/1.0.0/download", crate)
    registry = {"INDEX": f"sparse+https://{PRIVATE}/cargo/", "TOKEN": TOKEN, "CREDENTIAL_PROVIDER": "cargo:token"}
    script = """export CARGO_HOME=$PWD/home; cargo new -q app; cd app
        echo 'greet = { version = "1", registry = "far" }' >> Cargo.toml; cargo fetch -q; ls ../home/registry/cache/*"""
    variables = {f"CARGO_REGISTRIES_FAR_{name}": value for name, value in registry.items()}
    assert run(script, **variables) == "greet-1.0.0.crate\n"


def test_gh_and_git_use_a_login_from_the_keyring(near, lab):
    lab.write_etc("hosts", f"{FAR} github.com api.github.com\n")
    near.allow("network", "allow")
    near.env["PATH"] = f"{sys.prefix}/gh/bin:{near.env['PATH']}"  # Debian's is too old for a keyring.
    near.setup(f"git clone -q --bare . {lab.www}/git/keyring.git; mkdir ~/.config/gh")
    (near.home / ".config/gh/hosts.yml").write_text("github.com:\n    users:\n        me:\n    user: me\n")
    guarded = """gh auth token; gh api private/a; git ls-remote -h https://github.com/git/keyring.git
        echo url=https://github.com | git credential fill; secret-tool lookup service gh:github.com"""
    script = f"""echo word | gnome-keyring-daemon --unlock --components=secrets >/dev/null
        for who in me ''; do printf gho_$REST | secret-tool store --label=a service gh:github.com username "$who"; done
        gh auth setup-git; unset REST; $RUN -- sh -c {shlex.quote(guarded)}"""
    variables = {"REST": "REALa81Kf0zQ7pLm2Xw9b72Jg1yR6qMn3Yv8", "GH_NO_UPDATE_NOTIFIER": "1", **lab.trust}
    result = near.host(f"dbus-run-session -- bash -ec {shlex.quote(script)}", ["task", "task"], **variables)
    assert (result.stdout.count("gho_stopline"), "{}" in result.stdout) == (2, True), result.output
    assert "refs/heads/main" in result.stdout and "REAL" not in result.output
    assert [card["action"] for card in result.cards] == ["use", "use", "socket"]


GO = """package main
import ("fmt"; "net/http"; "os")
func main() {
    request, _ := http.NewRequest("GET", os.Getenv("URL"), nil)
    request.Header.Set("Authorization", os.Getenv("API_TOKEN"))
    reply, err := http.DefaultClient.Do(request)
    if err != nil { panic(err) }
    fmt.Println(reply.StatusCode)
}"""
JAVA = """import java.net.URI; import java.net.http.*;
class Get { public static void main(String[] arguments) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(System.getenv("URL")))
        .header("Authorization", System.getenv("API_TOKEN")).build();
    System.out.println(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).statusCode());
} }"""


def test_each_runtime_trusts_the_relay(run, near, lab):
    (near.project / "get.go").write_text(GO)
    (near.project / "Get.java").write_text(JAVA)
    libraries = """import httpx, requests
for library in (requests, httpx):
    print(library.get(os.environ['URL'], auth=('a', os.environ['API_TOKEN'])).status_code)"""
    script = f"""{python(libraries)}; go run get.go; java Get.java
        node -e 'fetch(process.env.URL, {{headers: {{authorization: process.env.API_TOKEN}}}})
            .then(reply => console.log(reply.status))'
        wget -qO- --header "Authorization: $API_TOKEN" $URL; GH_TOKEN=$API_TOKEN gh api private/a"""
    assert run(script, cards=2, GH_NO_UPDATE_NOTIFIER="1").split() == ["200"] * 5 + ["{}"] * 2


def test_boto3_is_signed_anew(run):
    source = """import boto3
s3 = boto3.client('s3', endpoint_url='https://api.example.test/api', region_name='us-east-1')
s3.put_object(Bucket='bucket', Key='a b/é+.txt', Body=b'x' * 100_000, Metadata={'note': 'two  spaces'})
print(s3.get_object(Bucket='bucket', Key='a', VersionId='1 /2')['Body'].read())"""
    variables = {
        "AWS_ACCESS_KEY_ID": AWS_KEY[0],
        "AWS_SECRET_ACCESS_KEY": AWS_KEY[1],
        "AWS_SESSION_TOKEN": TOKEN + "/+=",
    }
    assert run(f"{python(source)}; {python(source)}", **variables) == "b'an object'\n" * 2


def test_http2_carries_many_streams_long_bodies_and_a_graceful_end(run, lab):
    outsider = (
        f"os.execvp('node', ['node', '{HERE}/clients/h2_server.js', '{lab.folder}/tls.key', '{lab.www}/tls.crt'])"
    )
    script = """at=https://own.example.test:8444; get() { curl -sS --http2 -H "Authorization: $API_TOKEN" "$@"; }
        get -i $at/a | tr -d '\\r' | grep -cE "^(HTTP/2 200 |x-is-real: true|$API_TOKEN)$"
        get -Z --parallel-max 150 "$at/[1-300]" | grep -c $API_TOKEN
        get $at/goaway $at/goaway $at/a | grep -c $API_TOKEN
        head -c 30M /dev/urandom > big; get --data-binary @big $at/body | cmp - big
        get -H 'Host: other.example.test' $at/a"""
    assert run(script, outsider).split("stopline: API_TOKEN was not sent")[0] == "3\n300\n3\n"


GRPC_SERVER = """import grpc, concurrent.futures
def talk(messages, context):
    login = dict(context.invocation_metadata())['authorization']
    context.set_trailing_metadata([('echo', login)])
    for message in messages: yield message + b' %r %s' % ('REAL' in login, login.encode())
server = grpc.server(concurrent.futures.ThreadPoolExecutor(), compression=grpc.Compression.Gzip)
methods = {'Talk': grpc.stream_stream_rpc_method_handler(talk)}
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler('t.T', methods)])
pair = tuple(open(path, 'rb').read() for path in os.environ['PAIR'].split())
server.add_secure_port('127.0.0.1:8445', grpc.ssl_server_credentials([pair]))
server.add_insecure_port('127.0.0.1:8446')
server.start(); print()"""
GRPC_CLIENT = """import grpc, queue
token = os.environ['API_TOKEN']
secure = grpc.secure_channel('own.example.test:8445', grpc.ssl_channel_credentials())
for channel in (secure, grpc.insecure_channel('localhost:8446'), grpc.insecure_channel('127.0.0.1:8446')):
    asked = queue.Queue()
    replies = channel.stream_stream('/t.T/Talk')(iter(asked.get, None), metadata=[('authorization', token)], timeout=20)
    try:
        for message in (b'one', b'x' * 900_000):
            asked.put(message); print(next(replies) == message + b' True ' + token.encode())
        asked.put(None); print(list(replies), dict(replies.trailing_metadata())['echo'] == token)
    except grpc.RpcError as error: print(error.code().name, error.details()[:17])"""


def test_grpc_streams_both_ways_and_is_refused_in_its_own_terms(near, lab):
    lab.write_etc("hosts", "127.0.0.1 localhost own.example.test\n")
    near.allow("network", "allow")
    variables = {"API_TOKEN": TOKEN, "PAIR": f"{lab.folder}/tls.key {lab.www}/tls.crt", **lab.trust}
    result = near.beside(GRPC_SERVER, python(GRPC_CLIENT), ["once", "once"], **variables)
    assert result.stdout == "True\nTrue\n[] True\n" * 2 + "PERMISSION_DENIED stopline: refused\n", result.output


def test_memory_stays_flat_on_a_body_of_ten_gigabytes(near, lab):
    near.allow("network", "allow")
    script = """coproc $RUN -- sh -c 'curl -sSo /dev/null -w "%{size_download}\\n" -u a:$API_TOKEN "$0"; read -r _' \\
        'http://api.example.test/api/zeros?megabytes=10240'
        head -1 <&${COPROC[0]}; awk '/VmHWM/ {print $2}' /proc/$(pgrep -of 'python.*stopline run')/status"""
    size, kilobytes = map(int, near.host(script, ["once"], timeout=120, API_TOKEN=TOKEN).stdout.split())
    assert (size, kilobytes < 80_000) == (10 << 30, True)


def test_and_on_an_upload_to_a_slow_reader(near):
    near.allow("network", "allow")
    outsider = """server = socket.create_server(('127.0.0.1', 8447)); print(); link, size = server.accept()[0], 0
time.sleep(1)
while size < 1 << 30: size += len(link.recv(1 << 20))
link.sendall(b'HTTP/1.1 200 OK\\r\\nContent-Length: 3\\r\\n\\r\\nok\\n')"""
    script = """head -c 1G /dev/zero | curl -sS -H Expect: -u a:$API_TOKEN -T - 127.0.0.1:8447/a
        awk '/VmHWM/ {print $2}' /proc/$(pgrep -ox stopline)/status"""
    reply, kilobytes = near.beside(outsider, script, ["once"], timeout=90, API_TOKEN=TOKEN).stdout.split()
    assert (reply, int(kilobytes) < 80_000) == ("ok", True)
