import copy

import pytest

from stopline.broker.turns import Turns


@pytest.mark.parametrize(
    ("rank", "others_callers", "rests"), [(1, (0, 0), False), (2, (0, 0), True), (2, (7, 8), True), (2, (8, 9), False)]
)
def test_a_spare_worker_rests_unless_the_others_serve_other_threads(monkeypatch, rank, others_callers, rests):
    monkeypatch.setattr("time.sleep", (slept := []).append)
    ours = Turns(3)
    for other_rank, caller in zip({0, 1, 2} - {rank}, others_callers, strict=True):
        other = copy.copy(ours)
        other.rank = other_rank
        other.begin(caller)
    ours.rank = rank
    for _ in range(100):
        ours.begin(7)
        ours.end()
    assert bool(slept) == rests
