"""Set deals and scripted play for Avalon's tests."""

from kibitz.core import Chance, Match, name
from kibitz.games import find
from kibitz.testing import dealing

FIVE = "Merlin Servant Servant Assassin Minion"
SEVEN = "Merlin Servant Servant Servant Assassin Minion Minion"
TEN = "Merlin Percival Servant Servant Servant Servant Assassin Morgana Mordred Oberon"
OPTIONAL = ("Merlin", "Percival", "Morgana", "Mordred", "Oberon")


def seated(deal=FIVE, leader=0, paced=False, **options):
    """A match with these roles in seat order, and no talk unless `speeches` asks for it."""
    roles = deal.split()
    optional = {r.lower(): r in roles for r in OPTIONAL}

    def arrange(pile):
        assert sorted(pile) == sorted(roles)
        return roles

    class Leading(Chance):
        def pick(self, items):
            return items[leader]

    def chance(seed, stream):
        return (Leading if stream == "leader" else dealing(arrange))(seed, stream)

    options = {"seats": len(roles), "speeches": 0, **optional, **options}
    return Match(find("avalon"), "", options, chance=chance, paced=paced)


def asked(match):
    """The only pending decision."""
    (decision,) = match.pending.values()
    return decision


def kinds(match):
    return {decision.kind for decision in match.pending.values()}


def answer(match, action):
    match.submit(asked(match).seat, action)


def talk(match, **words):
    """Take every speech that is due. Returns the speakers' names."""
    speakers = []
    while kinds(match) == {"speech"}:
        speakers.append(name(asked(match).seat))
        answer(match, words.get(speakers[-1], "Hello."))
    return speakers


def vote(match, approve=None):
    """`approve` holds names. Left out, everyone approves."""
    for seat in match.pending:
        yes = approve is None or name(seat) in approve.split()
        match.submit(seat, "approve" if yes else "reject")


def propose(match, team=None, approve=None, **words):
    answer(match, team or asked(match).options[0])
    talk(match, **words)
    vote(match, approve)


def reject(match, times=1):
    for _ in range(times):
        propose(match, approve="")


def quest(match, team=None, fails="", approve=None, **words):
    """Left out, the team is the first seats."""
    propose(match, team, approve, **words)
    for seat in match.pending:
        match.submit(seat, "fail" if name(seat) in fails.split() else "success")
    return match


def three_successes(match):
    for _ in range(3):
        quest(match)
    return match


def events(match):
    return [told.event for told in match.log]
