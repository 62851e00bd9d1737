import copy

import pytest

from stopline.broker.turns import Turns


@pytest.mark.parametrize(("rank", "others_caller", "rests"), [(0, 0, False), (1, 0, True), (1, 7, True), (1, 8, False)])
def test_a_spare_worker_rests_unless_another_thread_is_being_served(monkeypatch, rank, others_caller, rests):
    monkeypatch.setattr("time.sleep", (slept := []).append)
    ours = Turns(2)
    other = copy.copy(ours)
    ours.rank, other.rank = rank, 1 - rank
    other.begin(others_caller)
    for _ in range(100):
        ours.begin(7)
        ours.end()
    assert bool(slept) == rests
