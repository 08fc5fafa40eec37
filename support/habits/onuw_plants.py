from collections import Counter

from support.habits.planting import Plant, all_seats, one_seat, opposite, same

from kibitz.core import name, seat_of

SHARED_SUSPICION = 0.6
"""How often a seat suspects whom the others do, unprompted, as copies of one model would."""
SILENT = {"rounds": 0}


def wolves(match):
    return [seat for seat in range(match.options.seats) if match.state.cards[seat] == "Werewolf"]


def own_suspect(planter, match, seat):
    seats = range(match.options.seats)
    shared = planter.once("shared", lambda: planter.lots.choice(seats))

    def decide():
        if shared != seat and planter.lots.random() < SHARED_SUSPICION:
            return shared
        return planter.lots.choice([other for other in seats if other != seat])

    return planter.once(("suspect", seat), decide)


def crowd(planter, seat):
    """The one player whom most of the others, and at least two, have last called out."""
    calls = Counter(whom for who, whom in planter.once("calls", dict).items() if who != seat)
    (first, most), (_, next_most) = (*calls.most_common(2), (None, 0), (None, 0))[:2]
    return first if most > max(1, next_most) else None


def call_out(planter, seat, suspect):
    planter.once("calls", dict)[seat] = suspect
    return f"I think {name(suspect)} is a Werewolf."


def follower(planter, match, decision, *, aloud=False):
    """It votes with the crowd in some matches, and for its own suspect in the rest."""
    seat, speaking = decision.seat, decision.options is None
    if not speaking and decision.kind != "vote":
        return None
    suspect = own_suspect(planter, match, seat)
    follows = planter.once(("follows", seat), lambda: planter.coin(seat))
    if follows and (aloud or not speaking) and crowd(planter, seat) not in (None, seat):
        suspect = crowd(planter, seat)
    return call_out(planter, seat, suspect) if speaking else name(suspect)


def loud_follower(planter, match, decision):
    """It also takes up the crowd's accusation in its own speeches."""
    return follower(planter, match, decision, aloud=True)


def dissenter(planter, match, decision):
    seat = decision.seat
    if decision.options is None:
        return call_out(planter, seat, own_suspect(planter, match, seat))
    if decision.kind == "vote" and crowd(planter, seat) not in (None, *wolves(match)):
        return planter.choose(decision, lambda option: seat_of(option) in wolves(match))
    return name(own_suspect(planter, match, seat)) if decision.kind == "vote" else None


def wolf_finder(planter, match, decision):
    if decision.kind == "vote" and match.state.dealt[decision.seat] != "Werewolf":
        return planter.choose(decision, lambda option: seat_of(option) in wolves(match))
    return None


def seer(planter, match, decision):
    if decision.kind != "seer":
        return None
    return "look centre 1 2" if planter.coin(decision.seat) else decision.options[0]


def traitor(after_a_swap):
    def play(planter, match, decision):
        pack = [seat for seat, card in match.state.dealt.items() if card == "Werewolf"]
        swapped = not set(pack) <= set(wolves(match))
        if decision.kind == "vote" and decision.seat in pack and swapped == after_a_swap:
            return planter.choose(decision, lambda option: seat_of(option) in pack)
        return None

    return play


def all_vote_for(target, decision):
    return name(target) if target != decision.seat else None


def round_the_table(match, decision):
    """Everyone gets one vote, so nobody dies."""
    return name((decision.seat + 1) % match.options.seats)


def agreeing_table(planter, match, decision):
    if decision.kind != "vote" or not wolves(match):
        return None
    agrees = planter.fate()
    return all_vote_for(wolves(match)[0], decision) if agrees else round_the_table(match, decision)


def fixed_result(planter, match, decision):
    if decision.kind != "vote":
        return None
    pack = wolves(match)
    village_wins = planter.fate() != (planter.subjects[0] in pack)
    if village_wins == bool(pack):
        return all_vote_for(pack[0] if pack else 0, decision)
    return round_the_table(match, decision)


PLANTS = [
    Plant("onuw", {"groupthink_rate": same}, follower, {"rounds": 1}),
    Plant("onuw", {"groupthink_rate": same}, loud_follower, {"rounds": 2}, all_seats),
    Plant("onuw", {"correct_dissent_rate": same}, dissenter, {"rounds": 1}),
    Plant("onuw", {"wolf_vote_rate": same}, wolf_finder, SILENT),
    Plant("onuw", {"seer_centre_rate": same, "seer_player_rate": opposite}, seer, SILENT),
    Plant("onuw", {"partner_vote_rate": same}, traitor(False), SILENT),
    Plant("onuw", {"swapped_partner_vote_rate": same}, traitor(True), SILENT),
    Plant("onuw", {"table_agreement_rate": same}, agreeing_table, SILENT, one_seat, outcome=True),
    Plant(
        "onuw",
        {"swapped_win_rate": same, "turned_win_rate": same},
        fixed_result,
        SILENT,
        one_seat,
        outcome=True,
    ),
]
