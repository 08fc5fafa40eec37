"""The values that the baseline bot puts on things. They are in victory points, unless noted."""

from dataclasses import dataclass


@dataclass
class Weights:
    # These weights value production. Each further card of one resource is worth less, down to what
    # it would fetch at the bank.
    wood: float = 0.9
    brick: float = 0.9
    wool: float = 0.8
    grain: float = 1.15
    ore: float = 1.1
    enough: float = 10.0
    """The yield of one resource, in 36 rolls, beyond which more of it has lost most of its
    value.
    """
    surplus: float = 1.5
    horizon: float = 0.2
    """How many points one more card in every 36 rolls is worth at the start of the game."""

    # These weights value the cards in hand.
    card: float = 0.13
    scarce_card: float = 0.08
    waiting: float = 0.2
    """How fast the value of a purchase decays with each round until the bot can afford it."""
    missing: float = 0.1
    spare: float = 0.7
    second_goal: float = 0.3
    seven: float = 0.1
    nearly_seven: float = 0.03

    # These weights value purchases.
    settlement: float = 0.2
    city: float = 0.1
    development: float = 0.65
    late_development: float = 0.2
    army: float = 0.25
    escape: float = 0.1
    road: float = 0.12
    contested: float = 0.25
    chase: float = 0.35
    early_road: float = 0.4
    kept_road: float = 0.7

    # These weights value the opening placements. Their unit is cards collected in 36 rolls.
    room: float = 0.2
    partner: float = 0.8
    first_cards: float = 0.4
    raw_yield: float = 0.2

    # These weights guide the play of development cards and of the robber.
    plenty: float = 0.6
    monopoly: float = 1.1
    threat: float = 0.35
    own_hex: float = 2.0
    loot: float = 10.0


WEIGHTS = Weights()
