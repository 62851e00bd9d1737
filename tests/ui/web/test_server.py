import json
import os
import signal
import stat

import psutil
import pytest
from harness import wait_for
from web_page import serving

from stopline.ui.web import api


def answer(web, card, choice="once", **headers):
    return web.request("/api/answer", {"session": card.session, "card": card.id, "answer": choice}, **headers)


def test_only_the_page_itself_can_answer(web, holder):
    card = holder.ask()
    refused = [
        (401, {"Authorization": None}),
        (401, {"Authorization": f"Bearer {web.token[:-1]}"}),
        (401, {"Authorization": "Bearer \xe9"}),
        (403, {"Origin": None}),
        (403, {"Origin": "null"}),
        (403, {"Origin": "http://127.0.0.1:3000"}),
        (403, {"Host": f"rebound.invalid:{web.port}", "Origin": f"http://rebound.invalid:{web.port}"}),
    ]
    assert [(answer(web, card, **headers).status, headers) for _, headers in refused] == refused
    assert web.request(f"/api/answer?session={card.session}&card={card.id}&answer=once").status == 404
    assert not holder.answers
    assert answer(web, card).status == 200 and holder.answers == {card.id: ("once", "web")}
    assert "no card" in answer(web, card, "deny").text


def test_every_call_needs_the_token(web):
    statuses = {web.request(f"/api/{name}", Authorization=None).status for name in [*api.QUERIES, "cards"]}
    assert statuses | {web.request(f"/api/{name}", {}, Authorization=None).status for name in api.ACTIONS} == {401}


def test_the_page_holds_no_token_and_serves_only_its_own_files(web):
    page = web.request("/", Authorization=None, Origin=None)
    assert page.status == 200 and web.token not in page.text and "Set-Cookie" not in page.headers
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert web.request("/", Host="rebound.invalid", Origin=None).status == 403
    assert {web.request(path).status for path in ("/../server.py", "/%2e%2e/api.py", "//etc/passwd")} == {404}


def test_bad_requests_are_refused_by_name(web):
    for body in ("{", "[" * 20_000, [], {"id": 1}, {"id": "g1", "more": ""}):
        response = web.request("/api/revoke", body)
        assert response.status == 400 and "bad request" in response.text
    assert web.request("/api/revoke", "", **{"Content-Length": str(10**9)}).status == 413
    assert "the limit is a number" in web.request("/api/records?workspace=x&limit=x").text
    assert "no sessions match" in web.request("/api/changes?session=../x").text


@pytest.mark.parametrize("name", ["yolo", "no-limits"])
def test_a_profile_with_a_warning_cannot_be_selected(box, web, name):
    (box.project / ".stopline.yaml").write_text("profile: investor\n")
    response = web.request("/api/select_profile", {"name": name})
    assert response.status == 409 and "confirmed warning" in response.text
    assert not (box.home / ".config/stopline/config.yaml").exists()


def test_a_broken_selection_can_be_replaced(box, web):
    box.configure("profile: gone\n")
    assert "gone" in json.loads(web.request("/api/profiles").text)["problems"][0]
    assert web.request("/api/select_profile", {"name": "product"}).status == 200


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_listens_on_loopback_and_names_its_port_while_it_runs(web, ending):
    [listener] = psutil.Process(web.process.pid).net_connections()
    assert listener.laddr == ("127.0.0.1", web.port)
    assert os.listdir(web.state / "ports") == [str(web.port)]
    web.process.send_signal(ending)
    assert web.process.wait() == 0
    assert not os.listdir(web.state / "ports") and not web.door.exists()


def test_a_killed_server_is_tidied_away_and_a_live_one_is_not(box, web):
    with serving(box) as killed:
        assert killed.token != web.token
    with serving(box) as third:
        assert set(os.listdir(web.state / "ports")) == {str(web.port), str(third.port)}
    taken = box.host(f"stopline web --port {web.port}")
    assert taken.status == 125 and "in use" in taken.stderr
    assert (web.state / f"ports/{web.port}").exists()


def test_the_browser_gets_a_private_file_and_not_the_token(box):
    opener, arguments = box.home / "bin/xdg-open", box.root / "arguments"
    opener.write_text(f'#!/bin/sh\necho "$@" > {arguments}.new; mv {arguments}.new {arguments}')
    opener.chmod(0o755)
    with serving(box, DISPLAY=":none") as web:
        wait_for(arguments.exists)
        assert arguments.read_text() == f"{web.door.as_uri()}\n"
        assert stat.S_IMODE(web.door.stat().st_mode) == 0o600 and web.link in web.door.read_text()


def test_the_link_is_not_written_to_a_file(box):
    box.setup("stopline web > out & until test -s out; do sleep 0.05; done; kill $!")
    written = (box.project / "out").read_text()
    assert ".html" in written and "token=" not in written
