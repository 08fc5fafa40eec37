import pytest

from kibitz.core import name
from kibitz.games import find
from kibitz.testing import stacked, steps


def scripted(deal, night=None, votes=None, says=None, until=None, **options):
    """Play a set deal: the seats' cards in order, then the centre's.

    `night` maps a seat's name to its answers, split by commas; other seats pass. `votes` lists
    each seat's vote; left out, everyone names the next seat, so that nobody dies. Play stops at
    the first decision of the kind `until`. The match's `asked` holds (name, kind) for each one.
    """
    cards = deal.replace("|", " ").split()
    options = {"rounds": 1 if says else 0, **options}
    match = stacked(find("onuw"), cards, deck=cards, **options)
    seats = match.options.seats
    answers = {who: script.split(", ") for who, script in (night or {}).items()}
    ballots = votes.split() if votes else [name((seat + 1) % seats) for seat in range(seats)]

    def policy(_, decision):
        who = name(decision.seat)
        if decision.kind == "vote":
            return ballots[decision.seat]
        if decision.kind == "speech":
            return (says or {}).get(who, "Hello.")
        return answers[who].pop(0) if answers.get(who) else "pass"

    match.asked = []
    for decision, _ in steps(match, policy):
        if decision.kind == until:
            return match
        match.asked.append((name(decision.seat), decision.kind))
    assert not any(answers.values()), "a scripted night action was never asked for"
    return match


@pytest.fixture
def play():
    return scripted
