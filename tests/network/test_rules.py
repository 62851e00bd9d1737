"""Rules and grants, in a running session."""

import pytest
from lab import FAR, FAR_6, OTHER, targets

URLS = ("docs.example.test", "docs.example.test:8080", "other.example.test", FAR, f"[{FAR_6}]")


def fetch(*urls):
    return "; ".join(f"curl -gfso /dev/null '{url}' && echo '{url}'" for url in urls)


@pytest.mark.parametrize(
    ("rules", "reached"),
    [
        ({"*": "deny", "docs.example.test": "allow"}, [URLS[0], URLS[1], FAR]),  # by then, FAR has that name
        ({"*": "deny", "*.example.test": "allow", "docs.example.test": "deny"}, [URLS[2]]),
        ({"*": "deny", "docs.example.test:8080": "allow"}, [URLS[1]]),
        ({"*": "allow", "198.51.100.0/24": "deny", OTHER: "allow"}, [URLS[2], URLS[4]]),
        ({"*": "deny", "2001:db8::/32": "allow"}, [URLS[4]]),
    ],
    ids=["host", "subdomains", "port", "range", "IPv6 range"],
)
def test_rules_decide_with_no_card(near, rules, reached):
    near.allow("network", rules)
    result = near.run(fetch(*URLS))
    assert (result.stdout.split(), result.cards) == (reached, []), result.output


@pytest.mark.parametrize(("answer", "cards", "pages"), [("once", 2, 2), ("task", 1, 2), ("deny", 1, 0)])
def test_how_far_an_answer_reaches(near, answer, cards, pages):
    result = near.run(fetch(*URLS[:2]), [answer, answer])
    assert (len(result.cards), len(result.stdout.split())) == (cards, pages)


def test_a_granted_port_lets_the_name_be_looked_up(near):
    script = f"""$RUN -- bash -c "touch ready; until test -e granted; do sleep 0.02; done; {fetch(*URLS[1::-1])}" &
        until test -e ready; do sleep 0.02; done
        stopline allow network docs.example.test:8080 >&2; touch granted; wait"""
    result = near.host(script)
    assert (result.stdout.split(), targets(result)) == ([URLS[1]], ["docs.example.test:80"]), result.output


def test_a_dry_run_sends_nothing(near, lab):
    near.allow("network", "allow")
    result = near.run(fetch(*URLS), flags="--session-mode dry_run")
    assert (result.stdout, result.cards, lab.seen()) == ("", [], [])


def test_the_log_has_what_went_ahead(near):
    near.allow("network", "allow")
    assert "docs.example.test:80" in near.host(f'$RUN -- bash -c "{fetch(URLS[0])}" >&2; stopline log --json').stdout
