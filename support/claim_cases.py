"""Compares what the bots hear with the labels of the speeches in data/claims."""

import json
from pathlib import Path

from kibitz.core import name, seat_of
from kibitz.games.avalon import claims as avalon
from kibitz.games.onuw.claims import claims_in
from kibitz.kit.talk import Said
from kibitz.kit.town import words as town

TOWN_ROLES = {
    "werewolf": {"pack": "Wolf", "seer": "Seer", "doctor": "Doctor", "villager": "Villager"},
    "mafia": {"pack": "Mafia", "seer": "Detective", "doctor": "Doctor", "villager": "Townsperson"},
}


def cases(half):
    path = Path(__file__).parent / "claims" / f"{half}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labelled(case):
    """The facts that a speech claims, as pairs."""
    facts = {(report["seat"], report["is"]) for report in case["reports"]}
    facts |= {(key, case[key]) for key in ("role", "robbed", "became") if case.get(key)}
    return facts | {(key, *sorted(case[key])) for key in ("swapped", "centre") if case.get(key)}


def heard(case):
    """The facts that the bots take from it, in the same form."""
    game, speaker, text = case["game"], case["speaker"], case["text"]
    if game == "onuw":
        return _heard_in_one_night(seat_of(speaker), text)
    if game == "avalon":
        role, confession = avalon.heard(text).role, "evil" * avalon.confesses(text)
        facts = {(name(seat), side) for seat, side in avalon.verdicts(text).items()}
    else:
        role, pack = TOWN_ROLES[game].get(town.heard(text).role), TOWN_ROLES[game]["pack"]
        confession = pack * town.confesses(text)
        facts = {(name(at), "not " * (not yes) + pack) for at, yes in town.verdicts(text).items()}
    return facts | {fact for fact in (("role", role), (speaker, confession)) if fact[1]}


def _heard_in_one_night(seat, text):
    claim = claims_in([Said(seat, text)], 10).get(seat)
    if claim is None:
        return set()
    facts = {("role", claim.card)}
    facts |= {(name(place), card) for place, card in claim.seen if 0 <= place != seat}
    if centre := [card for place, card in claim.seen if place < 0]:
        facts.add(("centre", *sorted(centre)))
    if claim.role == "Robber":
        facts |= {("became", card) for _, card in claim.seen}
        facts |= {("robbed", name(victim)) for victim in (claim.swap or ())[1:]}
    if claim.role == "Troublemaker" and claim.swap:
        facts.add(("swapped", *sorted(map(name, claim.swap))))
    return facts


def tally(speeches, hear=heard):
    pairs = [(labelled(case), hear(case)) for case in speeches]
    return {
        "speeches": len(pairs),
        "claims": sum(bool(meant) for meant, _ in pairs),
        "claims heard whole": sum(bool(meant) and meant == got for meant, got in pairs),
        "facts": sum(len(meant) for meant, _ in pairs),
        "facts heard": sum(len(meant & got) for meant, got in pairs),
        "speeches with a false hearing": sum(bool(got - meant) for meant, got in pairs),
    }
