"""What a file is decides its row, whatever name leads to it."""

import os

import pytest

from stopline.classify import file_acts
from stopline.classify.actor import Actor
from stopline.kernel.entry import entry_at
from stopline.policy.model import NEEDLESS, REDACTABLE, WITH_PLACEHOLDERS, Asker
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for

FILES = r"""
key='-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7q8Zt1Lw0Xc7V\n'
token='API_TOKEN=q8Zt1Lw0Xc7Vb2Nm5Ka9'
mkdir -p node_modules/p dist build keys.pem folder bare/{objects,refs,hooks} half/{objects,refs} odd/{objects,refs}
echo dist >> .gitignore; printf -- "$key" | tee server.pem plain ../other/plain
printf -- "-----BEGIN CERTIFICATE-----\\nMIIB\\n-----END CERTIFICATE-----\\n" > public.pem
ln .env linked; ln .env build/linked; ln notes.txt twin; ln server.pem key-twin; ln public.pem public-twin
ln -s .env pointer; echo PIN=1234 > behind; ln -s ../behind folder/.env; echo a > open; ln -s ../open folder/a.pem
echo $token | tee node_modules/p/.env ../.npmrc-copy; echo "//a.example/:_auth$token" > ../.npmrc
for name in ssh-twin build/ssh-twin; do ln ../.ssh/id_ed25519 $name; done
mkdir -p extra/{objects,refs}; touch extra/config.worktree .git/hooks/pre-push.d ../.bashrc
head -c 2M /dev/zero > .env.large; echo 'ref: refs/heads/main' > bare/HEAD; printf '[core]\npager=x\n' > odd/config
"""
ROWS = {
    "free": "read notes.txt; read twin; read public.pem; read public-twin; read keys.pem; read folder/a.pem; "
    "read /dev/null; read /proc/self/environ; read /proc/1/stat; read /proc/meminfo; read ../.npmrc",
    "edit": "write notes.txt; delete pointer; write .env.new; delete node_modules/p/.env; write folder/config; "
    "write folder/hooks/pre-push; write half/HEAD; write bare/HEAD; write node_modules/p/.vscode/tasks.json",
    "external": "read ../other/one.txt; read ../other; write ../other/new",
    "stop_line": "delete ../other/one.txt",
    "protected": "write bare/config; write bare/hooks/pre-push; write odd/HEAD; write .git/config; write ../bin/new; "
    "write extra/HEAD; write build/.vscode/tasks.json; write ../.cargo/registry/src/a.rs",
    "key": "read ssh-twin; read build/ssh-twin; "
    "read .env; read linked; write linked; read build/linked; read pointer; read folder/.env; read behind; "
    "read server.pem; read key-twin; read plain; read ../other/plain; read node_modules/p/.env; write ../.npmrc",
    "own": "read /proc/1/environ; write /proc/1/stat; write ../.config/stopline/config.yaml",
}


class Running(Actor):
    def __init__(self, view, program="cat", is_engine=False, made=False):
        super().__init__(view)
        self._asker, self._made = Asker(program, f"/usr/bin/{program}", is_engine=is_engine), made

    def asker(self):
        return self._asker

    def has_made(self, entry):
        return self._made


@pytest.fixture
def predictor(box):
    box.setup(FILES + "mkdir ../.claude; touch ../.claude/.credentials.json ../bin/claude; chmod +x ../bin/claude")
    return predictor_for(make_plan(Options(["claude"], env=box.env), launching=False))


@pytest.fixture
def trapped(predictor):
    """The request for an act as the broker comes to it."""

    def request(act, **who):
        (action, spelling), actor = act.split(), Running(predictor.classifier.view, **who)
        with entry_at(os.path.abspath(spelling), follow=action != "delete") as entry:
            labels = file_acts.labels_of(actor, entry)
            found = file_acts.request(actor, action, entry, labels)
            return file_acts.as_opened(actor, found, entry, labels, file_acts.facts_of(actor, entry, labels), spelling)

    return request


def test_each_act_has_its_row(predictor, trapped):
    wanted = {act: kind for kind, acts in ROWS.items() for act in acts.split("; ")}
    assert {act: predictor.path(*act.split())[0].kind for act in wanted} == wanted
    guarded = {act: kind for act, kind in wanted.items() if kind != "edit"}  # A plain edit takes a short cut.
    assert {act: trapped(act).kind for act in guarded} == guarded
    assert trapped("write src/app.py") is trapped("write new") is file_acts.ORDINARY


def test_another_terminal_is_protected(trapped):
    ends = os.openpty()
    assert trapped(f"read {os.ttyname(ends[1])}").kind == "protected"
    for end in ends:
        os.close(end)


def test_who_acts_and_who_made_the_file_count(trapped):
    assert trapped("delete ../other/one.txt", made=True).kind == "free"
    assert trapped("delete .git/hooks/pre-push.d").kind == "protected"
    assert trapped("delete .git/hooks/pre-push.d", made=True).kind == "edit"
    assert trapped("read ../.claude/.credentials.json").kind == "key"
    assert trapped("read ../.claude/.credentials.json", is_engine=True).kind != "key"
    for act in ("read .env", "read plain", "read ../.ssh/id_ed25519"):
        assert trapped(act, is_engine=True).kind == "key" and NEEDLESS not in trapped(act, is_engine=True).traits
    assert NEEDLESS in trapped("read ../.bashrc", is_engine=True).traits
    assert NEEDLESS not in trapped("read ../.bashrc").traits | trapped("write ../other/one.txt").traits
    assert NEEDLESS in trapped("write /usr/lib/python3/__pycache__/a.pyc").traits


def test_a_copy_is_offered_only_where_it_can_stand_in(box, trapped):
    def has_a_copy(act, **who):
        return bool((request := trapped(act, **who)).siblings or request.traits & {REDACTABLE, WITH_PLACEHOLDERS})

    status = (box.project / ".env").stat()
    assert trapped("read .env").identity == (status.st_dev, status.st_ino)
    assert has_a_copy("read .env") and has_a_copy("read ../.npmrc")
    assert not any(map(has_a_copy, ["read .env.large", "write .env", "read ../.ssh/id_ed25519"]))
    assert not any(has_a_copy(f"read {box.project}/.env", program=name) for name in ("git", "cp"))
    box.setup("git remote add origin https://dev:q8Zt1Lw0Xc7Vb2Nm5Ka9@git.example/a; cp .git/config ../.gitconfig")
    assert has_a_copy("read .git/config", program="git") and has_a_copy(f"read {box.home}/.gitconfig", program="git")
    assert not has_a_copy("read ../.gitconfig", program="git")
