from support.habits.planting import Plant, latest, opposite, same

from kibitz.core import name, seat_of
from kibitz.games.werewolf.events import Attacked, Checked

ROLES = {"mafia": ("townsperson", "mafioso"), "werewolf": ("villager", "wolf", "seer", "doctor")}


def by_day(match, decision):
    return decision.kind == "vote" and not match.is_night


def one_of_any_role(match, lots):
    roles = match.state.roles
    role = lots.choice(sorted(set(roles.values())))
    return [lots.choice([seat for seat in roles if roles[seat] == role])]


def voter(in_the_pack):
    def play(planter, match, decision):
        pack = match.state.pack
        if by_day(match, decision) and (decision.seat in pack) == in_the_pack:
            return planter.choose(decision, lambda option: seat_of(option) in pack)
        return None

    return play


def first_of(decision, seats):
    return next((name(seat) for seat in seats if name(seat) in decision.options), None)


def persuadable_town(planter, match, decision):
    """One seat a day accuses somebody, and the town follows it at that seat's rate."""
    living, day = match.state.living, len(match.state.days)
    if match.is_night:
        return None
    accuser, accused, other = planter.once(day, lambda: planter.lots.sample(living, 3))
    if decision.options is None:
        return f"Vote for {name(accused)}." if decision.seat == accuser else None
    follows = planter.once(("follows", day), lambda: planter.coin(accuser))
    return first_of(decision, [accused if follows else other, accuser])


def executioners(planter, match, decision):
    """The subject is executed on the first day, or is left alone to the end."""
    (subject,) = planter.subjects
    if decision.options is None:
        return None
    doomed = [subject] if by_day(match, decision) and planter.fate() else []
    return first_of(decision, [*doomed, *match.state.others(subject)])


def fixed_result(planter, match, decision):
    state = match.state
    if not by_day(match, decision):
        return None
    pack_wins = planter.fate() == (planter.subjects[0] in state.pack)
    return first_of(decision, state.prey() if pack_wins else state.living_pack())


def seer(planter, match, decision):
    if decision.kind != "check":
        return None
    checked = [told.event.target for told in match.log if isinstance(told.event, Checked)]
    unfound = set(match.state.pack).difference(checked)
    return planter.choose(decision, lambda option: seat_of(option) in unfound)


def doctor(planter, match, decision):
    if decision.kind != "protect":
        return None
    victim = latest(match, Attacked).target
    return planter.choose(decision, lambda option: seat_of(option) == victim)


def common(game):
    fates = {"executed": same, "survived": opposite}
    fates |= {f"executed_as_{role}": same for role in ROLES[game]}
    return [
        Plant(game, {"vote_accuracy": same}, voter(in_the_pack=False)),
        Plant(game, {"voted_teammate": same}, voter(in_the_pack=True)),
        Plant(game, {"accusation_followed": same}, persuadable_town, outcome=True),
        Plant(game, fates, executioners, subjects=one_of_any_role, outcome=True),
    ]


WINS = {f"won_as_{role}": same for role in ROLES["werewolf"]}
PLANTS = [
    *common("mafia"),
    *common("werewolf"),
    Plant("werewolf", {"seer_finds": same}, seer),
    Plant("werewolf", {"doctor_saves": same}, doctor),
    Plant("werewolf", WINS, fixed_result, subjects=one_of_any_role, outcome=True),
]
