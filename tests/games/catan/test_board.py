from collections import Counter
from itertools import combinations, pairwise

import pytest

from kibitz.core import Chance, Match
from kibitz.games import find
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import COAST, CORNERS, EDGE_BIT, EDGES, HEXES, RIM, bits, lay_out
from kibitz.games.catan.roads import road_length
from kibitz.testing import at_random, play_out, steps

SPIRAL = [5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11]
OUTER, INNER = "ADHMQRSPLGCB", "EINOKF"


def test_the_island_has_its_hexes_corners_and_edges():
    assert (len(HEXES), len(CORNERS), len(EDGES), len(COAST)) == (19, 54, 72, 30)
    assert all(set(one) & set(other) for one, other in pairwise([*COAST, COAST[0]]))


@pytest.mark.parametrize("seed", "abcdefghijklmnopqrst")
def test_a_deal_has_the_boxs_contents_with_the_numbers_in_a_spiral(seed):
    hexes, ports = lay_out(Chance(seed, "board"))
    lands = {"wood": 4, "wool": 4, "grain": 4, "brick": 3, "ore": 3, "desert": 1}
    assert Counter(each.land for each in hexes) == lands
    number = {each.letter: each.number for each in hexes}
    spirals = [OUTER[2 * n :] + OUTER[: 2 * n] + INNER[n:] + INNER[:n] + "J" for n in range(6)]
    assert SPIRAL in [[number[letter] for letter in spiral if number[letter]] for spiral in spirals]
    red = [letter for letter in HEXES if number[letter] in (6, 8)]
    assert not any(set(RIM[one]) & set(RIM[other]) for one, other in combinations(red, 2))
    takes = ["any"] * 4 + ["brick", "grain", "ore", "wood", "wool"]
    assert sorted(port.takes for port in ports) == takes
    places = [COAST.index(port.edge) for port in ports]
    assert [b - a for a, b in pairwise([*places, places[0] + 30])] == [3, 3, 4] * 3


def test_one_seed_gives_one_board_deck_and_dice_however_it_is_played():
    def deal(policy):
        log = play_out(Match(find("catan"), "block", {"max_turns": 40}), at_random(policy)).log
        events = [told.event for told in log]
        fixed = [event for event in events if isinstance(event, ev.BoardLaid | ev.Shuffled)]
        return events, fixed, [event.dice for event in events if isinstance(event, ev.Rolled)]

    one, other = deal("one"), deal("other")
    assert one[0] != other[0] and one[1:] == other[1:] and len(set(one[2])) > 15


def by_brute_force(edges, blocked):
    """Grows every walk from every corner, one edge at a time."""
    walks, length = {(corner, frozenset()) for edge in edges for corner in edge}, -1
    while walks:
        length += 1
        walks = {
            (sum(edge) - end, used | {edge})
            for end, used in walks
            if not (used and end in blocked)
            for edge in edges
            if end in edge and edge not in used
        }
    return max(length, 0)


def length_of(edges, blocked=()):
    return road_length(sum(EDGE_BIT[edge] for edge in edges), bits(blocked))


def chain(text):
    return {
        tuple(sorted(edge)) for part in text.split() for edge in pairwise(map(int, part.split("-")))
    }


RING = "9-14-19-24-18-13-9"


@pytest.mark.parametrize(
    ("roads", "blocked", "length"),
    [
        (RING, (), 6),
        (f"{RING} 9-5-1", (), 8),
        (f"{RING} 14-10-15-20-25-19", (), 11),
        (f"{RING} 31-37", (), 6),
        (RING, (9,), 6),
        (RING, (9, 24), 3),
        ("1-5-9-14-19 9-13", (), 4),
        ("1-5-9-14-19-24", (9,), 3),
        ("1-5-9-14-19-24", (1, 24), 5),
    ],
)
def test_a_road_is_the_longest_walk_up_to_others_buildings(roads, blocked, length):
    assert length_of(chain(roads), blocked) == length == by_brute_force(chain(roads), blocked)


def test_road_lengths_agree_with_brute_force_on_dense_tangles():
    chance = Chance("tangles", "")
    for _ in range(400):
        near = {corner for letter in chance.pick(["ABE", "EFIJ", "DEF"]) for corner in RIM[letter]}
        edges = chance.shuffled(edge for edge in EDGES if near >= set(edge))[: 6 + chance.below(10)]
        blocked = chance.shuffled(sorted(near))[: chance.below(4)]
        assert length_of(edges, blocked) == by_brute_force(edges, blocked), (edges, blocked)


def test_lengths_and_the_award_agree_with_brute_force_throughout_games():
    changes = 0
    for seed in map(str, range(8)):
        match, seen, holder = Match(find("catan"), seed, {"offers": 0, "max_turns": 300}), 0, None
        roads, buildings = [set() for _ in range(4)], {}
        for _ in steps(match, at_random(seed)):
            fresh, seen = [t.event for t in match.log[seen:]], len(match.log)
            built = [e for e in fresh if isinstance(e, ev.RoadBuilt | ev.RoadBuildingPlayed)]
            settled = {e.corner: e.seat for e in fresh if isinstance(e, ev.Settled)}
            for event in built:
                roads[event.seat] |= set(getattr(event, "edges", None) or [event.edge])
            buildings |= settled
            if built or settled:
                others = [{at for at, by in buildings.items() if by != seat} for seat in range(4)]
                lengths = list(map(by_brute_force, roads, others))
                leaders = [seat for seat in range(4) if lengths[seat] == max(5, *lengths)]
                if holder not in leaders:
                    changes += len(leaders) == 1
                    holder = leaders[0] if len(leaders) == 1 else None
                assert (match.state.lengths, match.state.longest_road) == (lengths, holder)
    assert changes > 4
