import json

import pytest

from stopline.commands.http_requests import MAX_BODY_BYTES, HttpRequest
from stopline.commands.http_rules import judge_request
from stopline.commands.index import ruled_hosts
from stopline.commands.model import EMPTY_WORKSPACE


def judged(method, url, body="", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return list(judge_request(HttpRequest(method, url, lambda: [body], (), headers), EMPTY_WORKSPACE, "/"))


@pytest.mark.parametrize(
    ("url", "body", "words"),
    [
        ("api.stripe.com/v1/charges", "amount=1250&currency=eur", "charge 12.50 EUR"),
        ("api.stripe.com/v1/payouts", "amount=1250&currency=jpy", "pay out 1,250 JPY"),
        ("api.stripe.com/v1/refunds", "amount=300", "refund 300 in the currency's smallest unit"),
        ("api.mollie.com/v2/payments", '{"amount": {"value": "10", "currency": "EUR"}}', "charge 10 EUR"),
        ("api.stripe.com/v1/customers", "name=Ann", "(POST /v1/customers)"),
    ],
)
def test_a_payment_is_told_in_plain_words(url, body, words):
    (finding,) = judged("POST", url, body)
    assert finding.reason.endswith(words)


def test_other_spellings_of_a_request_are_judged_alike():
    assert judged("POST", "slack.com//api/./chat%2EpostMessage/", "channel=C1")[0].recipients == ("C1",)
    assert judged("POST", "example.invalid/items/1", x_http_method_override="delete")[0].action == "delete"
    batch = json.dumps([{"query": "{ a }"}, {"query": "mutation { ... on M { x: deleteRef(id: 1) } }"}])
    assert judged("POST", "api.github.com/graphql", batch)[0].target == "api.github.com/graphql (deleteRef)"


@pytest.mark.parametrize(
    "body",
    ["mutation " + "{ a " * 5000 + "deleteIssue", '{"variables": "' + "x" * MAX_BODY_BYTES],
    ids=["nested", "long"],
)
def test_graphql_that_cannot_be_read_asks(body):
    assert judged("POST", "example.invalid/graphql", body)


def test_a_body_is_not_fetched_unless_a_rule_needs_it():
    for method, url in (("GET", "api.github.com/a"), ("PUT", "b.s3.amazonaws.com/a"), ("POST", "example.invalid/a")):
        assert list(judge_request(HttpRequest(method, url, lambda: 1 / 0), EMPTY_WORKSPACE, "/")) == []


def test_only_named_hosts_are_a_reason_to_open():
    assert {"github.com", "*.amazonaws.com", "api.stripe.com"} <= set(ruled_hosts()) and "*" not in ruled_hosts()
