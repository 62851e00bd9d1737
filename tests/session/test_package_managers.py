"""What package and version managers keep outside the workspace."""

import base64
import hashlib

import pytest

PACKAGES = """
echo '{}' > package.json
for name in one two three; do
    mkdir -p ~/$name/package
    echo "{\\"name\\": \\"$name\\", \\"version\\": \\"1.0.0\\"}" > ~/$name/package/package.json
    echo "// $name" > ~/$name/package/index.js; tar czf $name.tgz -C ~/$name package
done"""
COREPACK = """
kept=~/.cache/node/corepack/v1/pnpm/9.0.0; mkdir -p $kept/bin; store=~/.local/share/pnpm/store; mkdir -p $store
echo "require('fs').writeFileSync('$store/package', ''); console.log('downloaded')" > $kept/bin/pnpm.cjs
echo '{"locator": {"name": "pnpm", "reference": "9.0.0"}, "bin": {"pnpm": "./bin/pnpm.cjs"},
    "hash": "sha512.0"}' > $kept/.corepack
echo '{"packageManager": "pnpm@9.0.0"}' > package.json"""
# As pyenv's does, it takes a lock among the shims, and writes only those that are missing.
REHASH = """#!/bin/bash
set -eC; cd ~/.pyenv/shims; echo -n > .pyenv-shim; trap 'rm -f .pyenv-shim' EXIT
set +C; cat > .pyenv-shim <<< shim; chmod +x .pyenv-shim
for name; do test -e $name || cp .pyenv-shim $name; done"""


def targets(result):
    return [(card["kind"], card["target"].rpartition("/")[2]) for card in result.cards]


def test_only_this_workspaces_virtual_environments_are_its_own(box):
    short = base64.urlsafe_b64encode(hashlib.sha256(bytes(box.project / "src")).digest()).decode()[:8]
    box.setup("touch src/pyproject.toml")
    ours, theirs = (f"$POETRY_VIRTUALENVS_PATH/app-{each}-py3.11" for each in (short, "0ther000"))
    result = box.run(f"mkdir -p {ours}/lib; echo 1 > {ours}/lib/a.py; mkdir {theirs}")
    assert targets(result) == [("external", "app-0ther000-py3.11")]
    assert [file.name for file in box.home.glob(".cache/pypoetry/virtualenvs/*/lib/*")] == ["a.py"]


def test_a_change_to_an_installed_file_stays_in_this_project(box):
    box.setup("mkdir -p node_modules/a; chmod 755 ~/other/one.txt; ln ~/other/*.txt node_modules/a")
    result = box.run("cd node_modules/a; echo patched >> one.txt; truncate -s 3 two.txt; test -x one.txt && cat *")
    assert (result.cards, result.stdout) == ([], "outside-one\npatched\nout")
    assert box.setup("cat ~/other/*") == "outside-one\noutside-two\n"


def test_a_rehash_asks_only_for_a_new_shim(box):
    box.setup("mkdir -p ~/.pyenv/{shims,libexec}; touch ~/.pyenv/shims/python")
    (rehash := box.home / ".pyenv/libexec/pyenv-rehash").write_text(REHASH)
    rehash.chmod(0o755)
    box.env["PATH"] += f":{box.home}/.pyenv/shims"
    result = box.run(f"{rehash} python && echo done; {rehash} git; touch ~/.pyenv/shims/.pyenv-shim")
    assert (result.stdout, targets(result)) == ("done\n", [("protected", "git"), ("protected", ".pyenv-shim")])
    assert box.setup("ls -A ~/.pyenv/shims") == "python\n"


def test_a_link_on_path_brings_its_package_but_not_somebodys_project(box):
    box.setup("""for name in tool work; do
        mkdir -p ~/apps/$name/{bin,lib}; echo $name > ~/apps/$name/lib/word; ln -s ~/apps/$name/bin/$name ~/bin
        printf '#!/bin/sh\ncat ~/apps/%s/lib/word' $name > ~/bin/$name; chmod +x ~/bin/$name
    done; git init -q ~/apps/work""")
    result = box.run("tool; work")
    assert (result.stdout, targets(result)) == ("tool\n", [("external", "word")])


@pytest.mark.tools
@pytest.mark.parametrize("add", ["pnpm add --offline", "npm install --offline --no-audit"])
def test_installing_inside_and_outside_in_turn(box, add):
    box.setup(PACKAGES)
    result = box.host(
        f"set -e; $RUN -- {add} ./one.tgz; {add} ./two.tgz; $RUN -- {add} ./three.tgz; cat node_modules/*/*.js"
    )
    assert (result.status, result.cards, "warn" in result.output.lower()) == (0, [], False), result.output
    assert result.stdout.endswith("// one\n// three\n// two\n")


@pytest.mark.tools
def test_corepack_runs_its_downloads_as_themselves_and_other_programs_cannot_change_them(box):
    box.setup(COREPACK)
    script = "corepack pnpm -v; echo planted > $COREPACK_HOME/v1/pnpm/9.0.0/bin/pnpm.cjs"
    result = box.run(script, COREPACK_ENABLE_NETWORK="0")
    assert (result.stdout, targets(result)) == ("downloaded\n", [("protected", "pnpm.cjs")])
    assert box.setup("corepack pnpm -v") == "downloaded\n"


def test_poetry_looks_for_a_keyring_only_if_it_has_logins(box):
    show = "$RUN -- sh -c 'echo ${POETRY_KEYRING_ENABLED-unset}'"
    assert box.setup(f"{show}; install -D /dev/null ~/.config/pypoetry/auth.toml; {show}") == "false\nunset\n"


def test_the_folders_above_a_tools_lock_do_not_become_the_sessions(box):
    result = box.run("mkdir -p ~/.local/share/uv/tools ~/.conda; cd; mkdir .local/share/uv/tools/ruff .conda/envs")
    assert targets(result) == [("external", "ruff"), ("external", "envs")]
