"""Steps a match of Mafia or Werewolf by the players' names."""

from collections import Counter, defaultdict

from kibitz import Match
from kibitz.core import name, seat_of
from kibitz.games import find
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Said
from kibitz.kit.town import events as ev
from kibitz.testing import play_out, stacked, with_bots


def mafia(seed="", **options):
    """Ann and Bo are the mafia."""
    return stacked(find("mafia"), ["Mafioso"] * options.get("mafia", 2), seed, **options)


def werewolf(seed="", top=("Wolf", "Wolf", "Seer", "Doctor"), **options):
    """Ann and Bo are the Wolves, Cy is the Seer and Di the Doctor."""
    return stacked(find("werewolf"), top, seed, **options)


def asked(match):
    return next(iter(match.pending.values()), None)


def talk(match, **speeches):
    """Play all the speeches that are due, and return who made them, in order."""
    speakers = []
    while asked(match) and asked(match).kind == "speech":
        seat = asked(match).seat
        speakers.append(name(seat))
        match.submit(seat, speeches.get(name(seat), "Hello."))
    return speakers


def vote(match, target=None, **ballots):
    """After the talk, everyone votes as in `ballots`, or else for `target` if that is legal."""
    talk(match)
    for seat, decision in match.pending.items():
        usual = target if target in decision.options else decision.options[-1]
        match.submit(seat, ballots.get(name(seat), usual))


def night(match, kill, check=None, protect="Di"):
    """A night of Werewolf."""
    choices = {"kill": kill, "check": check, "protect": protect}
    start = match.state.nights
    while asked(match) and asked(match).kind in choices and match.state.nights == start:
        decision = asked(match)
        match.submit(decision.seat, choices[decision.kind] or decision.options[0])


def living(match):
    return [name(seat) for seat in match.state.living]


def heard(match, who, kind):
    return [event for event in match.view(seat_of(who)).events if isinstance(event, kind)]


def tally(match):
    """{metric: {name: (hits, chances)}} of a finished match."""
    assert match.outcome
    found = defaultdict(dict)
    for seat, metric, hit, _ in match.game.occasions(match.options, [t.event for t in match.log]):
        hits, chances = found[metric].get(name(seat), (0, 0))
        found[metric][name(seat)] = (hits + hit, chances + 1)
    assert found.keys() <= match.game.metrics.keys()
    return dict(found)


def town_wins(game, town_bot, pack_bot, matches):
    game, wins = find(game), 0
    bots = dict(zip(game.sides, (town_bot, pack_bot), strict=True))
    for seed in map(str, range(matches)):
        match = play_out(Match(game, seed), with_bots(seed, lambda m, seat: bots[m.sides[seat]]))
        wins += match.outcome.scores[match.sides.index(game.sides[0])]
    return wins


def is_public_news(event):
    """What may first betray a secret to anybody: a ballot, a death, or whether play goes on."""
    return isinstance(event, ev.Killed | ev.Won | ev.NightFell | ev.DayBegan | Voted)


def check_town(match, audience_of=lambda event, pack: None):
    """The invariants of both games. `audience_of` gives those of a game's own secret events."""
    state = match.state
    assert Counter(state.roles.values()) == Counter(match.options.cards)
    assert set(match.pending) <= set(state.living)
    members = len(state.living_pack())
    assert (match.outcome is None) == (0 < members < len(state.living) - members)
    if match.outcome is None:
        return
    pack = state.pack
    for told in match.log[match.options.seats :]:
        event = told.event
        if isinstance(event, ev.Killed | ev.Executed):
            pack = tuple(seat for seat in pack if seat != event.seat)
        if isinstance(event, ev.Dealt):
            assert told.audience == (event.seat,)
            assert event.pack == (state.pack if event.seat in state.pack else ())
        elif isinstance(event, Said | Voted) and event.private:
            assert told.audience == pack
        else:
            assert told.audience == audience_of(event, pack)
