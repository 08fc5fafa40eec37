"""The habits that Mafia and Werewolf both count."""

from collections.abc import Iterable, Iterator

from kibitz.core import Occasion
from kibitz.kit.town.state import TownState


def definitions(roles: Iterable[str], hunter: str) -> dict[str, str]:
    """`hunter` is the role of the pack's members."""
    return {
        "vote_accuracy": f"Day votes for a {hunter}, of those cast in any other role.",
        "voted_teammate": f"Day votes for a partner, of those cast as a {hunter} while one lived.",
        "accusation_followed": (
            "Days on which the town executed the player whom the seat's speech accused, "
            "of those on which it accused somebody."
        ),
        "survived": "Matches in which the seat was alive at the end, of all its matches.",
        "executed": "Matches in which the town executed the seat, of all its matches.",
    } | {
        f"executed_as_{role.lower()}": (
            f"Matches in which the town executed the seat, of those it played as {role}."
        )
        for role in roles
    }


def occasions(state: TownState) -> Iterator[Occasion]:
    """`state` is the referee's, at the end of a match."""
    for day in state.days:
        has_partner = sum(seat in state.pack for seat in day.living) > 1
        for seat, target in day.ballots.items():
            if seat not in state.pack:
                yield Occasion(seat, "vote_accuracy", target in state.pack)
            elif has_partner:
                yield Occasion(seat, "voted_teammate", target in state.pack)
        for seat, target in day.accusations().items():
            yield Occasion(seat, "accusation_followed", target == day.executed)
    for seat, role in state.roles.items():
        executed = any(day.executed == seat for day in state.days)
        yield Occasion(seat, "survived", seat in state.living)
        yield Occasion(seat, "executed", executed)
        yield Occasion(seat, f"executed_as_{role.lower()}", executed)
