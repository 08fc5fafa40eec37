"""Small versions of the soaks in benchmarks/faults/soak.py."""

from benchmarks.faults import soak


def test_faults_pauses_and_kills_leave_the_same_matches(tmp_path):
    size = soak.Size(4, pauses=1, kills=1, games=("coup", "onuw", "mafia", "connect_four"))
    figures, problems = soak.faults(tmp_path, size)
    assert problems == []
    assert figures["kills"] == 1 and figures["stops at the budget"]
    assert figures["faults"] > figures["requests"] / 8


def test_spoiled_replies_are_counted_and_never_played(tmp_path):
    size = soak.Size(12, pauses=1, games=("coup", "mafia", "connect_four"))
    figures, problems = soak.replies(tmp_path, size)
    assert problems == []
    assert all(figures[kind] for kind in ("empty", "cut_off", "refusal", "overflow"))
    assert figures["fallbacks and forfeits"]


def test_loops_and_lost_batches_are_paid_for_once_and_counted(tmp_path):
    figures, problems = soak.money(tmp_path, soak.Size(8, pauses=50, games=("coup", "onuw")))
    assert problems == []
    assert (
        figures["lost batches"] and figures["matches set aside"] and figures["stops at the budget"]
    )
