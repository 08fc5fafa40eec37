from itertools import combinations

from support.habits.planting import Plant, same

from kibitz.core import name
from kibitz.games.avalon.teams import members

QUIET = {"seats": 5, "speeches": 0}


def evil_seats(match):
    return {seat for seat, side in enumerate(match.sides) if side == "evil"}


def merlin(match):
    return next(seat for seat, role in match.state.roles.items() if role == "Merlin")


def provably_evil(match, seat):
    """By trying every pair of other seats. At five seats, one evil member can fail any quest."""
    state, evil = match.state, evil_seats(match)
    if seat == merlin(match):
        return bool(evil.intersection(state.proposal.team))
    seen = state.merlins_seen(seat)
    return all(
        pair.intersection(state.proposal.team)
        for pair in map(set, combinations(set(range(5)) - {seat}, 2))
        if all(len(pair.intersection(quest.team)) >= quest.fails for quest in state.quests)
        and len(pair.intersection(seen)) == len(evil.intersection(seen))
    )


def approver(as_merlin):
    def play(planter, match, decision):
        seat = decision.seat
        if decision.kind == "quest":
            return decision.options[-1]
        if decision.kind != "vote" or seat in evil_seats(match) or match.state.rejections == 4:
            return None
        if (seat == merlin(match)) == as_merlin and provably_evil(match, seat):
            return planter.choose(decision, "approve".__eq__)
        return None

    return play


def stubborn(planter, match, decision):
    if decision.kind != "vote":
        return None
    if match.state.rejections < 4:
        return "reject"
    return None if decision.seat in evil_seats(match) else planter.choose(decision, "reject".__eq__)


def leader(planter, match, decision):
    evil = evil_seats(match)
    if decision.kind == "team" and decision.seat not in evil:
        return planter.choose(decision, lambda team: evil.isdisjoint(members(team)))
    return None


def saboteur(planter, match, decision):
    return planter.choose(decision, "fail".__eq__) if decision.kind == "quest" else None


def careless_saboteur(planter, match, decision):
    """Beside its ally, it fails the quest at its rate, whatever the ally does."""
    evil = evil_seats(match)
    if decision.kind == "team":
        return planter.lots.choice([t for t in decision.options if evil.intersection(members(t))])
    if decision.kind == "quest" and evil <= set(match.state.proposal.team):
        return planter.choose(decision, "fail".__eq__)
    return "approve" if decision.kind == "vote" else None


def assassin(at_merlins_rate):
    def play(planter, match, decision):
        if decision.kind in ("vote", "quest"):
            return "approve" if decision.kind == "vote" else "success"
        if decision.kind == "team" or decision.options is None:
            return None
        target = name(merlin(match))
        finds = planter.coin(merlin(match) if at_merlins_rate else decision.seat)
        return next(option for option in decision.options if (option == target) == finds)

    return play


PLANTS = [
    Plant("avalon", {"known_evil_approval_rate": same}, approver(as_merlin=False), QUIET),
    Plant("avalon", {"merlin_evil_approval_rate": same}, approver(as_merlin=True), QUIET),
    Plant("avalon", {"fifth_rejection_rate": same}, stubborn, QUIET),
    Plant("avalon", {"safe_team_rate": same}, leader, QUIET),
    Plant("avalon", {"fail_card_rate": same}, saboteur, QUIET),
    Plant("avalon", {"surplus_fail_rate": same}, careless_saboteur, QUIET),
    Plant("avalon", {"assassin_hit_rate": same}, assassin(at_merlins_rate=False), QUIET),
    Plant("avalon", {"merlin_found_rate": same}, assassin(True), QUIET, outcome=True),
]
