from support.habits.planting import Plant, latest, one_seat, opposite, same

from kibitz.core import Remark, name
from kibitz.games.coup.events import Blocked, Declared

CLAIMS = {"tax": "Duke", "steal": "Captain", "assassinate": "Assassin", "exchange": "Ambassador"}
THREE = {"seats": 3}


def claim_on_the_table(match):
    """Who made it, and whether it is true."""
    claim = latest(match, Declared, Blocked)
    card = claim.card if isinstance(claim, Blocked) else CLAIMS[claim.action]
    return claim.seat, card in match.state.hands[claim.seat]


def claimer(card_of):
    def play(planter, match, decision):
        hand, claims = match.state.hands[decision.seat], filter(card_of, decision.options)
        true = {option: card_of(option) in hand for option in claims}
        if not true:
            return None
        bluffs, honest = ([option for option in true if true[option] == t] for t in (False, True))
        plain = [option for option in decision.options if option not in true]
        return planter.when_possible(decision.seat, bluffs, honest) or planter.lots.choice(plain)

    return play


def challenger(planter, match, decision):
    return planter.choose(decision, "challenge".__eq__)


def card_reader(at_the_last_ditch):
    """It knows which claims are false, and challenges a planted share of those."""

    def play(planter, match, decision):
        seat, state = decision.seat, match.state
        if decision.kind == "action":
            attacks = [option for option in decision.options if option.startswith("assassinate")]
            return (
                planter.lots.choice(attacks or ["tax", "income"]) if state.coins[seat] < 7 else None
            )
        if "challenge" not in decision.options:
            return decision.options[0]
        attacked = (state.declared.action, state.declared.target) == ("assassinate", seat)
        doomed = attacked and len(state.hands[seat]) == 1 and state.hands[seat] != ["Contessa"]
        if doomed != at_the_last_ditch:
            return "challenge" if planter.lots.random() < (0.5 if doomed else 0.05) else "pass"
        _, true = claim_on_the_table(match)
        kinds = ([], ["challenge"]) if true else (["challenge"], [])
        return planter.when_possible(seat, *kinds) or "pass"

    return play


def doubters(planter, match, decision):
    """They challenge a true claim at its maker's rate, and talk out of turn as people do."""
    if decision.kind == "prove":
        match.remark(Remark(decision.seat, "Are you sure?"))
        return decision.options[0]
    if "challenge" not in (decision.options or ()):
        return None
    claimant, true = claim_on_the_table(match)
    if not true:
        return None
    claim = (match.state.turn, bool(match.state.block))
    return "challenge" if planter.once(claim, lambda: planter.coin(claimant)) else "pass"


def fixed_result(planter, match, decision):
    """The subject is the last one in, or the first one out."""
    if decision.kind != "action":
        return decision.options[0]
    (subject,), living = planter.subjects, match.state.living
    victim = min(living, key=lambda seat: (seat == subject) == planter.fate())
    if decision.seat == victim:
        return "exchange"
    return f"coup {name(victim)}" if match.state.coins[decision.seat] >= 7 else "tax"


def blocks_with(option):
    return option.removeprefix("block ") if option.startswith("block") else None


PLACES = {"first_place": same, "last_place": opposite, "rivals_outlasted": same}
PLANTS = [
    Plant("coup", {"bluff_rate": same}, claimer(lambda move: CLAIMS.get(move.split()[0])), THREE),
    Plant("coup", {"bluffed_blocks": same}, claimer(blocks_with), THREE),
    Plant("coup", {"challenge_rate": same}, challenger, THREE),
    Plant("coup", {"challenges_won": same}, card_reader(at_the_last_ditch=False), THREE),
    Plant("coup", {"last_ditch_challenges_won": same}, card_reader(at_the_last_ditch=True), THREE),
    Plant("coup", {"failed_challenges_drawn": same}, doubters, {"talk": True}, outcome=True),
    Plant("coup", PLACES, fixed_result, THREE, one_seat, outcome=True),
]
