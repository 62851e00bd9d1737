"""What a file is decides its row, whatever name leads to it."""

import os

from stopline.policy.model import NEEDLESS, REDACTABLE, WITH_PLACEHOLDERS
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
    "write build/.vscode/tasks.json; write ../.cargo/registry/src/a.rs; read /dev/console",
    "key": "read .env; read linked; write linked; read build/linked; read pointer; read folder/.env; read behind; "
    "read server.pem; read key-twin; read plain; read ../other/plain; read node_modules/p/.env; write ../.npmrc",
    "own": "read /proc/1/environ; write /proc/1/stat; write ../.config/stopline/config.yaml",
}


def requests_in(box):
    box.setup(FILES)
    predictor = predictor_for(make_plan(Options((), env=box.env), launching=False))
    return lambda act: predictor.path(*act.split())[0]


def test_each_act_has_its_row(box):
    request = requests_in(box)
    wanted = {act: kind for kind, acts in ROWS.items() for act in acts.split("; ")}
    if not os.path.exists("/dev/console"):
        del wanted["read /dev/console"]
    assert {act: request(act).kind for act in wanted} == wanted


def test_what_a_request_offers(box):
    request = requests_in(box)
    status = (box.project / ".env").stat()
    assert request("read .env").identity == (status.st_dev, status.st_ino)
    assert REDACTABLE in request("read .env").traits and request("read .env").siblings
    for act in ("read .env.large", "write .env", "read ../.ssh/id_ed25519"):
        assert REDACTABLE not in request(act).traits and not request(act).siblings, act
    assert WITH_PLACEHOLDERS in request("read ../.npmrc").traits
    assert NEEDLESS in request("write /usr/lib/python3/__pycache__/a.pyc").traits
    assert NEEDLESS not in request("read ../other/one.txt").traits
