"""Small versions of the soaks in benchmarks/soak.py."""

import soak


def test_faults_pauses_and_kills_leave_the_same_matches(tmp_path):
    figures, problems = soak.faults(tmp_path, soak.Size(2, pauses=1, kills=2, plies=4))
    assert problems == []
    assert figures["games"] == 12 and figures["kills"] == 2 and figures["stops at the budget"]
    assert figures["faults"] > figures["requests"] / 8


def test_spoiled_replies_are_counted_and_never_played(tmp_path):
    figures, problems = soak.replies(tmp_path, soak.Size(2, pauses=1, plies=4))
    assert problems == []
    assert all(figures[kind] for kind in ("empty", "cut_off", "refusal", "overflow"))
