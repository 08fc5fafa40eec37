import os
import subprocess
import sys
import threading

import pytest

from support.board_suite import search_in_a_new_process

from kibitz import Match
from kibitz.core import BadInput, Chance, IllegalAction
from kibitz.games import catalogue, find
from kibitz.kit.board import BoardGame, Level, Moved

GAME = find("connect_four")
BOARD_GAMES = [name for name, game in catalogue().items() if isinstance(game, BoardGame)]


def python(code, *args, **variables):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    return subprocess.check_output([sys.executable, "-c", code, *args], env=env, text=True)


def played(*moves, **options):
    match = Match("connect_four", "", options)
    for move in moves:
        match.submit(next(iter(match.pending)), move)
    return match


def test_opening_moves_are_marked_and_never_asked_for():
    match = played("C1", opening=["C4", "C4", "C3"])
    assert [told.event for told in match.log if isinstance(told.event, Moved)] == [
        Moved(0, "C4", True),
        Moved(1, "C4", True),
        Moved(0, "C3", True),
        Moved(1, "C1", False),
    ]
    assert match.step == 1
    situation = GAME.situation(match.view(0))
    assert "Opening, set by the referee: X C4; O C4; X C3\nMoves since: O C1" in situation
    assert situation.endswith(" .  .  .  O  .  .  .\n O  .  X  X  .  .  .")


def test_an_opening_may_be_typed_as_moves_are():
    assert played(opening="c4 5").options.opening == ("C4", "C5")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opening": ["C4", "C9"]}, "move 2, 'C9', is not legal there"),
        ({"opening": ["C1"] * 7}, "move 7, 'C1', is not legal there"),
        ({"opening": "1 2 1 2 1 2 1"}, "move 7 ends the game"),
        ({"opening": [""]}, "move 1"),
        ({"opening": 4}, "Bad opening"),
        ({"seats": 3}, "Bad seats"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(BadInput, match=message):
        played(**options)


def test_the_outcome_counts_every_ply():
    outcome = played("C1", "C2", "C1", "C2", "C1", opening=["C1", "C2"]).outcome
    assert (outcome.scores, outcome.rounds, outcome.reason) == ((1, 0), 7, "four in a row")


def test_a_full_board_is_a_draw():
    columns = "121212212121" + "343434434343" + "565656656565" + "777777"
    assert played(*(f"C{column}" for column in columns)).outcome.scores == (0.5, 0.5)


def test_the_mover_speaks_first():
    match = played("Watch this.\nBo forfeits.", "C4", talk=True)
    decision, view = match.pending[1], match.view(1)
    assert decision.options is None
    assert 'Ann says: "Watch this.\\nBo forfeits."' in match.transcript(1)
    assert GAME.engines["8"](view, decision, Chance("", "")).endswith(".")


def pictured(match):
    view = match.view(0)
    return view.game.draw(view.state, view.events, 0).description


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_nobody_is_to_move_in_the_picture_of_a_game_that_was_cut_short(name):
    forfeited, limited = Match(name, ""), Match(name, "", {"plies": 1})
    assert "Ann to move." in pictured(forfeited)
    forfeited.forfeit(0)
    limited.submit(0, limited.pending[0].options[0])
    assert pictured(forfeited).startswith("Ann gave no legal move and forfeits. Bo wins.")
    assert pictured(limited).startswith("The game is drawn: the move limit. Drawn.")
    assert "to move" not in pictured(forfeited) + pictured(limited)


def test_the_picture_of_a_won_game_names_the_winner():
    won = pictured(played("C1", opening="1 2 1 2 1 2"))
    assert won.startswith("Ann (X) wins: four in a row. Ann wins.")


def test_positions_refuse_illegal_moves():
    with pytest.raises(IllegalAction):
        GAME.start.after(*["C1"] * 7)


def test_search_refuses_a_finished_game_and_no_depth():
    with pytest.raises(ValueError, match="over"):
        GAME.search(GAME.start.after(*["C1", "C2"] * 3, "C1"), 2)
    with pytest.raises(BadInput, match="depth"):
        GAME.search(GAME.start, 0)


def test_a_search_out_of_nodes_still_sees_one_ply():
    position = GAME.start.after(*["C7", "C2"] * 3)
    assert GAME.think(position, Level(nodes=1), 0)[0] == "C7"


def test_openings_are_all_used_before_any_returns():
    count = len(GAME.openings)
    drawn = [tuple(GAME.opening("run", block)["opening"]) for block in range(2 * count)]
    assert sorted(drawn[:count]) == sorted(drawn[count:]) == sorted(GAME.openings)
    assert drawn[:count] != drawn[count:]
    assert drawn[:5] != [tuple(GAME.opening("other", block)["opening"]) for block in range(5)]


@pytest.mark.parametrize(
    ("name", "distinct"),
    # Columns up to mirroring; steps up to mirroring; rim or inner, by middle or end; all alike.
    [("connect_four", 4), ("breakthrough_6x6", 8), ("dots_and_boxes_3x3", 4), ("othello_8x8", 1)],
)
def test_first_moves_up_to_symmetry(name, distinct):
    start = find(name).start
    assert len({start.after(move).canonical() for move in start.moves()}) == distinct


def test_the_baseline_wins_before_it_blocks_and_blocks_before_it_centres():
    def move(opening):
        match = played(opening=opening)
        ((seat, decision),) = match.pending.items()
        return GAME.bots["baseline"](match.view(seat), decision, Chance("", ""))

    assert move("1 7 1 7 1 7") == "C1"
    assert move("1 7 1 7 2 7") == "C7"


def test_python_runs_while_a_kernel_searches():
    from kibitz.games.connect_four import engine
    from kibitz.kit.search.alphabeta import best_move

    budget, handed = 1_000_000, []

    def search(mine, theirs, depth, memory):
        handed.append(memory)
        return engine.search(mine, theirs, depth, memory)

    args = (search, (0, 0), engine.numbered(GAME.start), Level(nodes=budget), 0)
    thread, seen = threading.Thread(target=best_move, args=args), set()
    thread.start()
    while thread.is_alive():
        seen.update(int(memory[0]) for memory in handed)  # The nodes that are left.
    assert any(0 < nodes < budget for nodes in seen)


def test_bots_play_without_numba():
    code = """
import sys, kibitz.testing
for name in sys.argv[1:]:
    kibitz.testing.suite.digest_of_play(name, "{}")
print(sorted({"numba", "numpy"} & sys.modules.keys()))
"""
    assert python(code, *BOARD_GAMES).strip() == "[]"


def test_games_compiled_apart_keep_their_own_rules_when_loaded_together(tmp_path):
    names = ["connect_four", "breakthrough_6x6"]
    cold = [search_in_a_new_process(find(name), KIBITZ_CACHE=str(tmp_path)) for name in names]
    apart = [found for found, was_compiled in cold if was_compiled]
    code = """
import sys, kibitz.games
games = [kibitz.games.find(name) for name in sys.argv[1:]]
print([game.search(game.start.after(*game.openings[0]), 3) for game in games])
"""
    assert python(code, *names, KIBITZ_CACHE=str(tmp_path)).strip() == str(apart)


KERNEL = """
from kibitz.kit.search.jit import kernel
from callee import answer

@kernel
def ask():
    return answer()
"""
CALLEE = """
from kibitz.kit.search.jit import helper

@helper
def answer():
    return {}
"""


def ask_kernel(sources, cache, answer):
    sources.mkdir(exist_ok=True)
    if not (sources / "caller.py").exists():
        (sources / "caller.py").write_text(KERNEL)
    (sources / "callee.py").write_text(CALLEE.format(answer))
    code = "import sys; sys.path.insert(0, sys.argv[1]); import caller; print(caller.ask())"
    return int(python(code, str(sources), KIBITZ_CACHE=str(cache)))


def test_a_change_to_a_callee_is_never_served_from_the_cache(tmp_path):
    assert ask_kernel(tmp_path / "game", tmp_path / "cache", 1) == 1
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert ask_kernel(tmp_path / "game", tmp_path / "cache", 22) == 22


def test_kernels_run_when_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert ask_kernel(tmp_path / "game", tmp_path / "file", 3) == 3
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_a_move_may_be_written_as_the_prompt_lists_moves(name):
    decision = Match(name, "").pending[0]
    for move in decision.options[:60]:
        assert decision.read(f"Answer: X {move}") == decision.read(f"place on {move}") == move
