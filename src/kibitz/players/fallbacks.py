"""What a seat does when its player has given no legal action."""

from kibitz.core import Chance, Decision, Match


def fallback(match: Match, decision: Decision, seed: str, *, may_forfeit: bool) -> tuple[str, str]:
    """Returns the action to play for a seat that gave no legal one, and the verdict to store.

    The seat either forfeits, or gets a random option (silence, for a speech) with the verdict
    "fallback".
    """
    if decision.options and match.game.forfeits and may_forfeit:
        return "", "forfeit"
    chance = Chance(seed, f"fallback/{match.step}/{decision.seat}")
    return chance.pick(decision.options or [""]), "fallback"
