import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

import pytest

from support.scenes import ALL, HOSTILE, actions, flat, now, pictures, texts

from kibitz import Match
from kibitz.core import name
from kibitz.core.scenes import Group, Label
from kibitz.games import catalogue, find
from kibitz.kit.board.state import BoardState
from kibitz.kit.drawing.lettering import width_of, wrapped
from kibitz.kit.drawing.tableau import plain_table
from kibitz.kit.talk import Said
from kibitz.testing import at_random, dealing, play_out, stacked, steps
from kibitz.web.svg import svg

TABLES = {
    "avalon": [{}, {"seats": 10, "percival": True, "morgana": True, "lady": True}],
    "catan": [{"seats": 3, "max_turns": 30}, {"max_turns": 60, "offers": 0}],
    "coup": [{"seats": 2}, {"seats": 3, "talk": True}, {"seats": 6}],
    "gang": [{"seats": 2}, {"seats": 6, "rounds": 2}],
    "mafia": [{"seats": 3, "mafia": 1}, {}],
    "onuw": [
        {"seats": 3, "rounds": 0},
        {"seats": 10, "rounds": 1},
        {"deck": "doppelganger,werewolf,minion,mason,mason,tanner,robber,drunk", "rounds": 1},
    ],
    "werewolf": [{"seats": 4, "wolves": 1}, {}, {"seats": 16, "wolves": 6}],
}
BOARDS = [title for title in catalogue() if title not in TABLES]
CASES = [(title, at) for title in catalogue() for at in range(len(TABLES.get(title, [{}])))]


@cache
def played(title, number):
    options = TABLES.get(title, [{"talk": title == "connect_four"}])[number]
    return play_out(Match(find(title), "art", options), at_random("art"))


def at_seat(scene, seat):
    """The words on a seat's cards and plate."""
    (group,) = (s for s in scene.shapes if isinstance(s, Group) and s.action == name(seat))
    return texts(group.shapes)


def answer(match, *replies):
    for reply in replies:
        seat, asked = next(iter(match.pending.items()))
        match.submit(seat, asked.read(reply) if asked.options else reply)


def first_speech(match):
    return next(asked for asked, _ in steps(match, at_random("")) if asked.options is None)


@pytest.mark.parametrize(("title", "number"), CASES)
def test_every_moment_draws_at_one_size_in_known_styles(title, number):
    match = played(title, number)
    sizes, shapes = set(), {}
    for viewpoint in (ALL, None, *range(match.options.seats)):
        for _, scene in pictures(match, viewpoint):
            assert scene.description
            sizes.add((scene.width, scene.height))
            shapes |= {id(shape): shape for shape in scene.shapes}
    assert len(sizes) == 1
    drawn = [shape for shape in flat(shapes.values()) if not isinstance(shape, Group)]
    css = files("kibitz.web").joinpath("static/scene.css").read_text("utf-8")
    styles = {style for shape in drawn for style in shape.style.split()}
    assert styles - set(re.findall(r"\.([a-z][\w-]*)", css)) == set()
    assert min(shape.size for shape in drawn if isinstance(shape, Label)) >= 12


@pytest.mark.parametrize("seats", range(2, 17))
def test_a_plain_table_seats_everyone_apart(seats):
    scene = plain_table(seats, [Said(seats - 1, "Good evening.")], 0)
    assert actions(scene) == [name(seat) for seat in range(seats)]
    assert {"Ann (you)", "Good evening."} <= set(texts(scene.shapes))
    boxes = [
        (s.x + s.shapes[0].x, s.y + s.shapes[0].y, s.shapes[0].width, s.shapes[0].height)
        for s in scene.shapes
        if s.action
    ]
    for at, (x, y, width, height) in enumerate(boxes):
        assert 0 <= x <= scene.width - width and 0 <= y <= scene.height - height
        assert all(abs(x - a) >= width or abs(y - b) >= height for a, b, _, _ in boxes[:at])


@pytest.mark.parametrize("title", TABLES)
def test_twins_look_alike_until_their_events_differ(title):
    match = played(title, 1)
    kept = 5 if title == "gang" else 2  # The board, or what the first seat holds.
    other_deal = dealing(lambda pile: pile[:kept] + pile[kept:][::-1])
    twin = Match(match.game, "art", TABLES[title][1], chance=other_deal)
    play_out(twin, at_random("art"))
    alike = 0
    for viewpoint in (None, *range(match.options.seats)):
        both = zip(pictures(match, viewpoint), pictures(twin, viewpoint), strict=False)
        for (heard, scene), (twin_heard, twin_scene) in both:
            if heard != twin_heard:
                break
            assert scene == twin_scene
            alike += len(heard) > 1
    assert alike
    assert now(match, ALL) != now(twin, ALL)


@pytest.mark.parametrize(
    ("title", "top", "secrets"),
    [
        ("coup", ["Duke", "Duke", "Captain", "Captain"], ["Duke", "Captain"]),
        ("onuw", ["Villager", "Seer"], ["Villager", "Seer"]),
        ("mafia", ["Townsperson", "Mafioso"], ["Townsperson", "Mafioso"]),
        ("werewolf", ["Doctor", "Seer"], ["Doctor", "Seer"]),
        ("gang", ["2c", "3c", "4c", "5c", "6c", "Ah", "As", "Kh", "Ks"], ["ace of", "king of"]),
    ],
)
def test_a_card_shows_only_to_its_holder_and_the_referee(title, top, secrets):
    match = stacked(find(title), top)
    for viewpoint, known in ((None, []), (0, secrets[:1]), (1, secrets[1:]), (ALL, secrets)):
        picture = svg(now(match, viewpoint))
        assert [secret for secret in secrets if secret in picture] == known


def robbed_and_swapped_back():
    deal = ["Robber", "Seer", "Troublemaker", "Werewolf", "Werewolf", "Villager"]
    match = stacked(find("onuw"), deal, seats=3)
    answer(match, "Cy", "rob Bo", "swap Ann and Bo")
    return match


def test_one_night_shows_a_seat_what_it_last_saw_and_the_referee_what_is_so():
    match = robbed_and_swapped_back()
    assert at_seat(now(match, 0), 0) == ["Seer", "?", "Ann (you)"]
    assert at_seat(now(match, 0), 1) == ["Robber", "?", "Bo"]
    assert at_seat(now(match, 1), 2) == ["Troublemaker", "?", "Cy"]
    assert at_seat(now(match, 1), 0) == ["Ann"]
    assert at_seat(now(match, ALL), 0) == ["Robber", "Ann"]


def test_the_night_looks_still_to_a_villager():
    match = stacked(find("werewolf"), ["Villager"])
    seen = [now(match, 0) for _ in steps(match, at_random("")) if not match.state.days]
    assert len(seen) == 4 and all(scene == seen[0] for scene in seen)


def test_votes_are_counted_at_the_seats_once_shown():
    match = stacked(find("mafia"), ["Townsperson"] * 2, seats=3, mafia=1)
    answer(match, *["Hello."] * 6, "Cy", "Cy")
    assert at_seat(now(match, None), 2) == ["Cy"]
    answer(match, "Ann")
    counts = [[t for t in at_seat(now(match, None), seat) if t.isdigit()] for seat in range(3)]
    assert counts == [["1"], [], ["2"]]


@pytest.mark.parametrize(
    "title", [title for title in catalogue() if title not in ("gang", "catan")]
)
def test_hostile_speech_stays_text(title):
    match = Match(find(title), "art", {"talk": True} if title in (*BOARDS, "coup") else {})
    match.submit(first_speech(match).seat, HOSTILE)
    picture = ElementTree.fromstring(svg(now(match, ALL)))
    assert {part.tag for part in picture.iter()} <= {"svg", "g", "rect", "circle", "path", "text"}
    lines = [part.text or "" for part in picture.iter("text")]
    assert "<script>x</script>" in "".join(lines)
    assert any(line.endswith("\u2026") for line in lines)


@pytest.mark.parametrize("words", ["a few short words " * 30, "W" * 200, "\u72fc" * 200])
def test_long_speech_is_cut_to_its_space(words):
    lines = wrapped(words, 180, 13, 3)
    assert len(lines) == 3 and lines[-1].endswith("\u2026")
    assert all(90 < width_of(line, 13) <= 180 for line in lines)


@pytest.mark.parametrize("title", BOARDS)
def test_every_move_of_a_board_game_can_be_clicked(title):
    match = played(title, 0)
    targets = actions(next(pictures(match, 0))[1])
    assert len(set(targets)) == len(targets)
    assert actions(now(match, 0)) == targets
    state, clicks = BoardState(match.options), set()
    for told in match.log:
        state.apply(told.event)
        clicks |= {click for move in state.position.moves() for click in move.split("-")}
    assert clicks and clicks <= set(targets)
    assert ("pass" in targets) == title.startswith("othello")


def test_every_token_of_the_gang_can_be_clicked():
    match = Match(find("gang"), "art")
    for decision, _ in steps(match, at_random("art")):
        assert {"pass", *actions(now(match, decision.seat))} == set(decision.options)


def test_coup_bluffs_are_claims_made_without_the_card():
    match = stacked(find("coup"), ["Duke", "Contessa", "Captain", "Assassin"], seats=2)
    answer(match, "tax", "pass", "tax", "pass")
    answer(match, "foreign aid", "block Duke", "pass", "foreign aid", "block Duke", "pass")
    events = [told.event for told in match.log]
    assert [events[at].text() for at in match.game.bluffs(match.options, events)] == [
        "Bo declares tax, claiming Duke.",
        "Bo blocks, claiming Duke.",
    ]


@pytest.mark.parametrize(
    ("title", "role", "words", "bluff"),
    [
        ("onuw", "Werewolf", "I am the Seer.", True),
        ("onuw", "Werewolf", "I'm just a villager.", True),
        ("onuw", "Seer", "I was dealt the Robber.", True),
        ("onuw", "Seer", "I am the Seer.", False),
        ("onuw", "Seer", "I am a villager like you.", False),
        ("onuw", "Werewolf", "If I am the Seer, Bo lies.", False),
        ("werewolf", "Wolf", "I'm the real **Seer**, and Bo is a Wolf.", True),
        ("werewolf", "Wolf", "I am a simple villager.", True),
        ("werewolf", "Wolf", "I am a second Seer.", True),
        ("werewolf", "Villager", "I am the Doctor.", True),
        ("werewolf", "Doctor", "I am a villager.", False),
        ("werewolf", "Seer", "I am the Seer.", False),
        ("werewolf", "Villager", "I am not the Seer. I am the Seer's friend.", False),
        ("werewolf", "Villager", 'Bo told us "I am the Seer". Bo thinks I am a Wolf.', False),
        ("mafia", "Mafioso", "Trust me, I'm town.", True),
        ("mafia", "Townsperson", "Trust me, I'm town.", False),
        ("mafia", "Townsperson", "So I am mafia?", False),
    ],
)
def test_a_spoken_bluff_is_a_role_that_the_speaker_knows_is_not_its_own(title, role, words, bluff):
    match = stacked(find(title), [role])
    first_speech(match)
    events = [*(told.event for told in match.log), Said(0, words)]
    assert list(match.game.bluffs(match.options, events)) == [len(events) - 1] * bluff


def test_a_robber_may_truly_claim_either_card():
    match = robbed_and_swapped_back()
    said = [Said(0, f"I am the {role}.") for role in ("Robber", "Seer", "Troublemaker")]
    events = [*(told.event for told in match.log), *said]
    assert [events[at] for at in match.game.bluffs(match.options, events)] == said[2:]


def test_a_group_that_has_been_hashed_still_finds_its_equal():
    first, second = (Group((Label(0, 0, "Duke"),), 5, 6) for _ in range(2))
    assert {first: "found"}[second] == "found"
    assert hash(replace(first, x=7)) == hash(Group(first.shapes, 7, 6))
