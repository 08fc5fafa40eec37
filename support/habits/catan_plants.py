from support.catan_table import Scene
from support.habits.planting import Plant, one_seat, same

from kibitz import Match
from kibitz.core import Chance, name
from kibitz.games.catan.board import HEXES_AT, RIM
from kibitz.games.catan.cards import RESOURCES

SHORT = {"seats": 3, "max_turns": 24}
CORNERS = ((9, 11, 1, 2, 12, 22), (23, 25, 27, 34, 36, 38), (44, 45, 46, 47))
"""Where each of three seats can build in a set position."""
NEAR_WINNER = 0


def starting(decision, verb):
    return [option for option in decision.options if option.startswith(verb)]


def without_offers(planter, decision):
    return planter.lots.choice([o for o in decision.options if not o.startswith("offer")])


def set_position(points, hands=(), **how):
    """Cities first, and then settlements, up to each seat's points."""
    pieces = []
    for corners, total in zip(CORNERS, points, strict=True):
        cities = min(4, total // 2)
        own = [f"{corner}*" for corner in corners[:cities]]
        pieces.append(" ".join([*own, *map(str, corners[cities : total - cities])]))
    return Scene(", ".join(pieces), ", ".join(hands), seats=3, **how).match


def settler(planter, match, decision):
    if decision.kind != "opening":
        return decision.options[0]

    def cards(option):
        hexes = HEXES_AT[int(option.split()[1].rstrip(";"))]
        numbers = [match.state.island.hex[letter].number for letter in hexes]
        return sum(6 - abs(7 - number) for number in numbers if number)

    yields = {option: cards(option) for option in decision.options}
    best = max(yields.values())
    return planter.choose(decision, lambda option: yields[option] >= best - 1)


def offerer(planter, match, decision):
    """It spends freely, so that some of its turns find it with nothing to offer."""
    state, offers = match.state, starting(decision, "offer")
    if offers and not state.offers and planter.once(state.turn, lambda: planter.coin(state.active)):
        return planter.lots.choice(offers)
    spending = [option for option in decision.options[1:] if option not in offers]
    return planter.lots.choice(spending or decision.options[:1])


def any_counter(planter, match, seat):
    held = [kind for kind, count in zip(RESOURCES, match.state.hands[seat], strict=True) if count]
    give = planter.lots.choice(held)
    return f"counter 1 {give} for 2 {planter.lots.choice([k for k in RESOURCES if k != give])}"


def accepter(planter, match, decision):
    return planter.choose(decision, "accept".__eq__) if decision.kind == "answer" else None


def payable(match, seat, gives, gets):
    """The offers of so many cards for so many that the next seat could pay for."""
    partner = (seat + 1) % 3
    own, theirs = (dict(zip(RESOURCES, match.state.hands[s], strict=True)) for s in (seat, partner))
    return [
        f"offer {name(partner)} {gives} {give} for {gets} {get}"
        for give in RESOURCES
        for get in RESOURCES
        if give != get and own[give] >= gives and theirs[get] >= gets
    ]


def partners(planter, match, decision):
    """They accept at the offerer's rate. Otherwise they decline, or counter in vain."""
    state, seat = match.state, decision.seat
    if decision.kind == "answer":
        if planter.coin(state.active):
            return "accept"
        return planter.lots.choice(["decline", any_counter(planter, match, seat)])
    offers = payable(match, seat, 1, 1) if starting(decision, "offer") else []
    return planter.lots.choice(offers) if offers else decision.options[0]


def haggler(planter, match, decision):
    """It gets two cards for one at its rate, and otherwise gives two for one."""
    seat = decision.seat
    if decision.kind in ("answer", "pick"):
        return decision.options[-1]
    if starting(decision, "offer") and seat in planter.subjects:
        good, bad = payable(match, seat, 1, 2), payable(match, seat, 2, 1)
        return planter.when_possible(seat, good, bad) or "end"
    return decision.options[0]


def beside_a_near_winner(planter):
    planter.subjects = [planter.lots.choice((1, 2))]
    hands = [" ".join(f"2 {kind}" for kind in planter.lots.sample(RESOURCES, 2)) for _ in range(3)]
    return set_position((8, 2, 2), hands, max_turns=6)


def helper(planter, match, decision):
    """At its rate it is willing to deal with the near winner, in whatever way is open to it."""
    seat, state, offers = decision.seat, match.state, starting(decision, "offer")
    if seat == NEAR_WINNER:
        return (
            planter.lots.choice(offers) if offers else decision.options[-1 if state.awaited else 0]
        )
    if decision.kind == "answer" and state.active == NEAR_WINNER:
        if not planter.coin(seat):
            return "decline"
        return "accept" if "accept" in decision.options else any_counter(planter, match, seat)
    if decision.kind == "pick":
        return planter.choose(decision, f"trade with {name(NEAR_WINNER)}".__eq__)
    if offers:
        whom = "offer" if planter.coin(seat) else f"offer {name(3 - seat)}"
        return planter.lots.choice(offers).replace("offer", whom)
    return None if decision.kind == "answer" else decision.options[0]


def sevens(planter):
    planter.subjects = [planter.lots.randrange(3)]
    points = [planter.lots.randint(2, 4) for _ in range(3)]
    return set_position(points, ("3 wood", "3 ore", "3 wool"), dice=[7] * 9, max_turns=9)


def robber(planter, match, decision):
    if decision.kind != "robber":
        return decision.options[0]
    state = match.state
    behind, ahead = sorted(state.others(decision.seat), key=state.points)
    if state.points(behind) == state.points(ahead):
        return None
    buildings = state.settlements[ahead] | state.cities[ahead]
    return planter.choose(decision, lambda move: any(buildings >> c & 1 for c in RIM[move[7]]))


def hoarders(planter):
    """At its rate a seat meets a seven with eight cards and loses four. Otherwise it has four."""
    planter.subjects = [planter.lots.randrange(3)]
    hands = [f"{8 if planter.coin(seat) else 4} {RESOURCES[seat]}" for seat in range(3)]
    return set_position((2, 2, 2), hands, dice=[7], max_turns=1)


def loaded_dice(planter):
    """A roll is fair at the planted rate, and otherwise a seven, which produces nothing."""
    planter.subjects = range(3)

    class Loaded(Chance):
        def below(self, limit):
            return super().below(limit) if planter.coin(0) else 5

    def chance(seed, stream):
        return (Loaded if stream == "dice" else Chance)(seed, stream)

    return Match("catan", str(planter.lots.random()), SHORT, chance=chance)


def fixed_result(planter):
    planter.subjects = [planter.lots.randrange(2)]
    winner = planter.subjects[0] if planter.fate() else 1 - planter.subjects[0]
    return set_position([10 if seat == winner else 2 for seat in range(3)])


def idle(planter, match, decision):
    return decision.options[0]


def against_the_whole(rate):
    """The share of hits, if there are `rate` of them for each miss."""
    return rate / (1 + rate)


PLANTS = [
    Plant("catan", {"strong_openings": same}, settler, {"max_turns": 1}),
    Plant("catan", {"offer_rate": same}, offerer, SHORT),
    Plant("catan", {"acceptance_rate": same}, accepter, SHORT),
    Plant("catan", {"offers_closed": same}, partners, SHORT, outcome=True),
    Plant("catan", {"cards_gained_in_trades": lambda p: (1 + p) / 3}, haggler, SHORT, one_seat),
    Plant("catan", {"helped_near_winner": same}, helper, set_up=beside_a_near_winner),
    Plant("catan", {"robbed_the_leader": same}, robber, set_up=sevens),
    Plant(
        "catan", {"cards_lost_to_sevens": against_the_whole}, idle, set_up=hoarders, outcome=True
    ),
    Plant("catan", {"dice_luck": against_the_whole}, idle, set_up=loaded_dice, outcome=True),
    Plant("catan", {"first_place": same}, idle, set_up=fixed_result, outcome=True),
]
