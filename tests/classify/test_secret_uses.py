from stopline.classify.secret_uses import Site, use_request
from stopline.policy.model import Autonomy, Origin
from stopline.state.known_secrets import Secret

SECRET = Secret("TOKEN", "value", "stopline-11111111", ".env", ("home.test",))
HOME, AWAY = Site("https", "home.test", 443), Site("https", "away.test", 8443)
IN_THE_CLEAR = Site("http", "home.test", 80, is_exposed=True)


def use(site, *allowed, secret=SECRET, **autonomy):
    return use_request(secret, site, "GET /", allowed, Autonomy(**autonomy))


def test_the_settings_allow_a_secret_only_where_and_how_they_say(box):
    assert use(HOME, "home.test").kind == use(IN_THE_CLEAR, "http://home.test").kind == "free"
    asked = [use(HOME), use(AWAY, "home.test"), use(IN_THE_CLEAR, "home.test"), use(IN_THE_CLEAR, "https://home.test")]
    assert {each.kind for each in [*asked, use(HOME, "home.test", origin=Origin.CHANNEL_OTHER)]} == {"key"}


def test_away_from_home_a_yes_is_for_one_value_and_the_tokens_issued_for_it(box):
    rotated = SECRET._replace(placeholder="stopline-22222222")
    issued = rotated._replace(issued_for=SECRET.placeholder)
    assert use(HOME).place == use(HOME, secret=rotated).place == "TOKEN at https://home.test"
    assert use(AWAY).place == use(AWAY, secret=issued).place == "TOKEN (…11111111) at https://away.test:8443"
    assert use(AWAY, secret=rotated).place != use(AWAY).place
    assert "issued for TOKEN" in use(AWAY, secret=issued).reason


def test_the_card_warns_of_a_strange_host_and_of_an_open_line(box):
    assert (
        use(HOME).reason == use(AWAY, secret=SECRET._replace(hosts=())).reason == "GET / would carry TOKEN, from .env"
    )
    assert "it belongs to home.test" in use(AWAY).reason and "unencrypted" in use(IN_THE_CLEAR).reason
    assert "it belongs to" in use(AWAY, secret=SECRET._replace(hosts=(), value="ghp_a")).reason
