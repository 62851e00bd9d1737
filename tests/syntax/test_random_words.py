"""The lines of source that are worth a closer look."""

import random

import pytest

from stopline.base import data_cache
from stopline.base.secrets import looks_random
from stopline.syntax.plain_secrets import plainly_holds_secret
from stopline.syntax.random_words import lines_with_random_words

TOKENS = [
    prefix + rest
    for shape in data_cache.load("tokens.yaml")["tokens"]
    for prefix in shape["prefixes"]
    for rest in shape["match"]
]


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_lines_with_a_random_word_are_kept(seed):
    pick = random.Random(seed)
    words = ["return", "getUserName", "HTTP_OK", "é", "sha256", "0x7f", "x" * 20, "=", '"', "q7Wd2LmZ0xRb", "y" * 70]
    lines = [" ".join(pick.choices(words, k=pick.randrange(4))) + pick.choice(["\n", "\r\n"]) for _ in range(50)]
    lines.append(pick.choice(words))
    assert lines_with_random_words("".join(lines)) == "".join(filter(looks_random, lines))


def test_code_gives_up_every_token_that_other_text_does():
    found = [token for token in TOKENS if plainly_holds_secret(f'use("{token}")')]
    assert len(found) > 50
    assert [token for token in found if not plainly_holds_secret(f'a = 1\nuse("{token}")\nb = 2', is_code=True)] == []
