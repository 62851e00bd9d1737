"""Real tools against the far machine, with one card a host."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from lab import PROXY, targets

pytestmark = pytest.mark.tools

ROUTES = pytest.mark.parametrize("variables", [{}, {"https_proxy": f"http://{PROXY}:3128"}], ids=["direct", "proxy"])


@pytest.fixture(scope="session")
def site(shared_lab):
    """A git repository, a Python index and an npm registry."""
    www = shared_lab.www
    commit = "git -c user.name=Test -c user.email=test@example.invalid commit -qm start"
    repository = f"git init -q lib; cd lib; echo cloned > file; git add .; {commit}; git update-server-info"
    subprocess.run(["sh", "-ec", repository], cwd=www, check=True)
    (www / "simple/tiny").mkdir(parents=True)
    link = "https://other.example.test/tiny-1.0-py3-none-any.whl"
    (www / "simple/tiny/index.html").write_text(f'<!DOCTYPE html><a href="{link}">tiny</a>')
    with zipfile.ZipFile(www / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('installed')")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    package = {"name": "tiny", "version": "1.0.0"}
    (www / "package").mkdir()
    (www / "package/package.json").write_text(json.dumps(package))
    (www / "package/index.js").write_text("console.log('installed')")
    with tarfile.open(www / "tiny.tgz", "w:gz") as archive:
        archive.add(www / "package", "package")
    version = {**package, "dist": {"tarball": "https://other.example.test/tiny.tgz"}}
    (www / "tiny").write_text(json.dumps({**package, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}))
    script = "<script src='http://other.example.test/page.js'></script><img src='http://secret.example.test/x.png'>"
    (www / "page.html").write_text(f"<body>{script}</body>")
    (www / "page.js").write_text("document.write('drawn by ' + 'a script')")
    return www


@pytest.fixture
def near(near, site):
    shutil.copy(site / "tls.crt", near.project / "ca.crt")
    return near


def hosts(result):
    assert set(result.kinds) <= {"network"}, targets(result)
    return [card["target"].partition(":")[0] for card in result.cards]


@ROUTES
def test_git_clone_over_https(near, variables):
    clone = "git -c http.sslCAInfo=$PWD/ca.crt clone -q https://docs.example.test/lib/.git lib && cat lib/file"
    result = near.run(clone, ["once"], **variables)
    assert (result.stdout, hosts(result)) == ("cloned\n", ["docs.example.test"]), result.output


def test_git_clone_over_ssh(near, lab, site):
    home = lab.folder / "home"
    lab.write_etc("passwd", f"root:x:0:0::/:/bin/sh\ndev:x:1000:1000::{near.home}:/bin/sh\n")
    script = f"""set -e
        ssh-keygen -q -t ed25519 -N '' -f {home}/key; cp {home}/key.pub {lab.folder}/authorized_keys; rm ~/.ssh/id_*
        echo "docs.example.test $(cat {lab.folder}/host_key.pub)" > ~/.ssh/known_hosts
        eval "$(ssh-agent -a ~/other/a.sock)" >/dev/null; ssh-add -q {home}/key
        $RUN -- sh -c 'git clone -q dev@docs.example.test:{site}/lib && cat lib/file'"""
    result = near.host(script, ["once", "once"], GIT_SSH_COMMAND="ssh -F none")
    assert result.stdout == "cloned\n", result.output
    assert [(card["kind"], card["target"]) for card in result.cards] == [
        ("network", "docs.example.test"),
        ("key", f"{near.other}/a.sock"),
    ]


@ROUTES
def test_pip_install(near, variables):
    install = "python3 -m pip install -q --cert ca.crt -i https://docs.example.test/simple --target packages tiny"
    near.env["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"  # pip would run a rustup that has no home
    result = near.run(f"{install} && python3 packages/tiny.py", ["once"] * 2, PIP_CONFIG_FILE="/dev/null", **variables)
    assert (result.stdout, hosts(result)) == ("installed\n", ["docs.example.test", "other.example.test"]), result.output


@ROUTES
def test_npm_install(near, variables):
    install = "npm install --silent --cafile ca.crt --registry https://docs.example.test/ tiny"
    result = near.run(f"echo {{}} > package.json; {install} && node node_modules/tiny", ["once"] * 2, **variables)
    assert (result.stdout, hosts(result)) == ("installed\n", ["docs.example.test", "other.example.test"]), result.output


def test_headless_chromium(near, lab):
    # Its own sandbox needs namespaces, which a session can't make. Its maker's hosts are refused by rule.
    near.allow("network", {"*": "deny", "*.example.test": "ask", "secret.example.test": "deny"})
    flags = """--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --user-data-dir=$TMPDIR/profile --dump-dom"""
    browse = f"chromium {' '.join(flags.split())} http://docs.example.test/page.html; :"
    result = near.run(browse, ["once 1", "once"], timeout=90)
    assert "drawn by a script" in result.stdout, result.output
    assert hosts(result) == ["docs.example.test", "other.example.test"]
    assert set(lab.seen("dns")) == {"docs.example.test", "other.example.test"}
