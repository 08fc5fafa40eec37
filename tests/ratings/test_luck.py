from benchmarks.statistics.lucky_intervals import measure

import kibitz


def test_allowing_for_luck_narrows_intervals_that_still_cover():
    (covered, width), (_, plain) = (measure(25, 40, stated=each) for each in (True, False))
    assert covered >= 0.9 and width < 0.96 * plain


def test_a_catan_run_states_each_seats_luck(tmp_path):
    options = {"catan": {"max_turns": 20}}
    run = kibitz.run(
        games=["catan"],
        options=options,
        players=["bot/random"],
        matches=1,
        seed="luck",
        out=tmp_path,
    )
    (match,) = run.export("matches")
    assert len(match["luck"]) == 4 and any(match["luck"]) and abs(sum(match["luck"])) < 0.001
    assert run.verify() == []
