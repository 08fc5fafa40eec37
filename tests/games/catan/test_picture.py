import io
import sys
from xml.etree import ElementTree

from support.catan_table import ANN, BO, CATAN, Scene
from support.scenes import ALL, HOSTILE, actions, now, texts

from kibitz import Match
from kibitz.games.catan.notation import End, write
from kibitz.testing import at_random, steps
from kibitz.web.svg import svg


def spelled_by(option, taps):
    """Whether taps, one after another, can choose all of the option's words."""
    rest = (
        option[len(tap) :] for tap in taps if f"{option} ".replace(";", " ").startswith(f"{tap} ")
    )
    return not option or any(spelled_by(each.lstrip("; "), taps) for each in rest)


def test_every_move_on_the_island_can_be_tapped():
    match, verbs = Match(CATAN, "tap", {"offers": 0, "max_turns": 300}), set()
    for asked, _ in steps(match, at_random("tap")):
        for verb, option in {option.split()[0]: option for option in asked.options}.items():
            if verb not in verbs | {"end", "roll", "bank", "buy", "discard"}:
                view = match.view(asked.seat)
                drawn = actions(CATAN.draw(view.state, view.events, asked.seat))
                assert spelled_by(option, {tap for each in drawn for tap in each.split(" | ")})
                verbs.add(verb)
    assert verbs == {"settle", "road", "city", "robber", "knight", "free", "plenty", "monopoly"}


def test_a_development_card_shows_only_to_its_holder():
    match = Scene("9, 20", held="Knight, Victory_Point").match
    assert "Knight" in texts(now(match, ANN).shapes) and "Point" in texts(now(match, BO).shapes)
    assert not {"Knight", "Point"} & set(texts(now(match, None).shapes))
    assert now(match, ANN) == now(Scene("9, 20", held="Knight, Monopoly").match, ANN)


def test_hostile_words_stay_text():
    scene = Scene("9", "1 wool")
    scene.match.submit(ANN, write([End()], HOSTILE))
    picture = ElementTree.fromstring(svg(now(scene.match, ALL)))
    assert {part.tag for part in picture.iter()} <= {"svg", "g", "rect", "circle", "path", "text"}
    assert "<script>x</script>" in "".join(part.text or "" for part in picture.iter("text"))


def test_the_form_offers_only_the_cards_in_hand_and_the_offers_left():
    scene = Scene("9", "2 wool, 1 ore", offers=1)
    form = now(scene.match, ANN).form
    assert [token.most for token in form.heaps[0].tokens] == [0, 0, 2, 0, 0]
    assert [verb for _, verb in form.verbs] == ["bank", "offer", "offer Bo", "offer Cy", "offer Di"]
    scene.play("Ann offer 1 wool for 1 ore", "Bo decline")
    assert now(scene.match, ANN).form.verbs == (("Bank", "bank"),)


def test_the_terminal_draws_the_island():
    sketch = now(Scene("9* 9-14, 20 20-26").match, ANN).sketch()
    lines = ["".join(text for text, _ in line) for line in sketch]
    assert max(map(len, lines)) < 80
    assert lines[6].split() == ["8", "9:ANN", "10", "11*"]
    assert lines[7].split() == ["/", "\\", "/", "aaa", "/", "\\", "/", "\\"]
    assert "ROBBER" in lines[23] and "desert" in lines[22]


def test_a_person_plays_in_the_terminal(cli, monkeypatch):
    typed = ["9", "settle 9; road 9-19", 'settle 9, road 14-9 "Mine."', *["1"] * 20]
    keys = io.BytesIO("\n".join(typed).encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(keys, "utf-8"))
    shown = cli(
        "play", "catan", "--seat", 0, "--seed", "s", "-o", "max_turns=4", "--out", "run"
    ).out
    assert '"9" is not a move' in shown, "a corner's number must not pick from a hidden menu"
    assert "There is no such edge: 9 joins 5, 13 and 14" in shown
    assert "9:Ann" in shown and "Ann: Mine." in shown and "Scores" in shown
    assert cli.export("decisions")[0]["action"] == 'settle 9; road 9-14 "Mine."'
