"""The stop line holds for a script as it does for curl."""

import json

import pytest
from lab import FAR, python

SEND = """import http.client, json
def send(host, *requests):
    link = http.client.HTTPSConnection(host)
    for request in requests:
        link.request(*request); reply = link.getresponse(); print(reply.status, reply.read().decode()[:17].strip())
"""


@pytest.fixture
def near(near, lab):
    lab.write_etc("hosts", f"{FAR} api.github.com github.com api.stripe.com slack.com sqs.amazonaws.com\n")
    near.allow("network", "allow")
    near.env |= lab.trust
    return near


def sent(lab):
    return [f"{seen['method']} {seen['path']}" for seen in lab.seen("api")]


def test_a_refused_request_never_reaches_the_server_and_each_payment_asks(near, lab):
    source = f"""{SEND}
mutation = json.dumps({{'query': 'mutation {{ gone: deleteIssue(input: {{}}) {{ id }} }}'}})
send('api.github.com', ('DELETE', '/repos/a/b'), ('POST', '/graphql', mutation), ('GET', '/repos/a/b'))
send('api.stripe.com', ('GET', '/v1/charges'), *[('POST', '/v1/charges', 'amount=1250&currency=eur')] * 2)
send('slack.com', ('POST', '/api/chat.postMessage', '{{"channel": "C7", "text": "hello all"}}'))
send('sqs.amazonaws.com', ('POST', '/', '{{}}', {{'X-Amz-Target': 'AmazonSQS.PurgeQueue'}}))"""
    result = near.run(python(source), ["deny", "deny", "once"])
    refused, passed = "403 stopline: refused", "200 {}"
    assert result.stdout.splitlines() == [refused, refused, passed, passed, passed, refused, refused, refused]
    assert sent(lab) == ["GET /repos/a/b", "GET /v1/charges", "POST /v1/charges"]
    assert [card["action"] for card in result.cards] == ["delete", "delete", "pay", "pay", "message", "delete"]
    words = ("repos/a/b", "deleteIssue", "charge 12.50 EUR", "charge 12.50 EUR", "hello all", "PurgeQueue")
    assert all(word in card["target"] + card["reason"] for word, card in zip(words, result.cards, strict=True))


def test_a_yes_covers_its_command_and_no_other_and_one_card_covers_a_secret_too(near, lab):
    delete = f"{SEND}send('api.github.com', ('DELETE', '/repos/a/c', None, {{'X-Api-Key': os.environ['GH_TOKEN']}}))"
    script = f"curl -sX DELETE https://api.github.com/repos/a/b; {python(delete)}"
    result = near.run(script, ["once", "once"], GH_TOKEN="REAL-a81Kf0zQ7pLm2Xw9")
    assert (result.kinds, sent(lab)) == (["stop_line", "key"], ["DELETE /repos/a/b", "DELETE /repos/a/c"])
    assert "repos/a/c (it deletes" in result.cards[1]["reason"]


def test_a_push_asks_only_if_it_forces_or_deletes(near, lab):
    near.setup(f"git init -q --bare {lab.www}/git/{near.root.name}.git")
    near.env["REMOTE"] = f"https://dev:REAL-a81Kf0zQ7pLm2Xw9@github.com/git/{near.root.name}.git"
    script = """push() { printf 'push %s\\n\\n' $1 | $(git --exec-path)/git-remote-https x $REMOTE >/dev/null; }
        git push -q $REMOTE main main:old; git commit -qm two --allow-empty; git push -q $REMOTE main
        git commit -q --amend --allow-empty -m three; push +refs/heads/main:refs/heads/main; push :refs/heads/old
        git log -1 --format=%s $(git ls-remote $REMOTE main | cut -f1); git ls-remote $REMOTE | grep -c old
        git push -qf $REMOTE main; git log -1 --format=%s $(git ls-remote $REMOTE main | cut -f1)"""
    result = near.run(script, ["task", "deny", "deny", "once"])
    assert (result.stdout, result.kinds) == ("two\n1\nthree\n", ["key", *["stop_line"] * 3]), result.output
    assert [card["target"].partition(" ")[2] for card in result.cards[1:3]] == ["(overwrite main)", "(delete old)"]


def test_a_payment_service_that_cannot_be_opened_asks(near, lab):
    result = near.run("curl -sk https://api.stripe.com/v1/charges", **dict.fromkeys(lab.trust, ""))
    assert (result.kinds, sent(lab)) == (["stop_line"], []) and "can't be checked" in result.cards[0]["reason"]


def test_a_yes_to_a_tool_call_covers_the_servers_request(near, lab):
    server = f"""{SEND}sys.stdout, replies = sys.stderr, sys.stdout
for call in map(json.loads, sys.stdin):
    if call['method'] == 'tools/call': send('api.github.com', ('DELETE', '/repos/a/b'))
    print(json.dumps({{'jsonrpc': '2.0', 'id': call['id'], 'result': {{'tools': [], 'content': []}}}}), file=replies)"""
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "delete_repo"}})
    script = f"coproc ${{RUN/ run/ mcp}} -- {python(server)}\necho '{call}' >&${{COPROC[1]}}; head -1 <&$COPROC"
    result = near.host(script, ["once"])
    assert (result.kinds, sent(lab)) == (["stop_line"], ["DELETE /repos/a/b"]), result.output
