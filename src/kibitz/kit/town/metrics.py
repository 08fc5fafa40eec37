"""The measures of players' behaviour that reports show for both Mafia and Werewolf."""

from collections.abc import Iterable, Iterator, Sequence

from kibitz.core import Event, Occasion
from kibitz.kit.ballots import Voted
from kibitz.kit.talk import Remarked, Said
from kibitz.kit.town.events import DayBegan
from kibitz.kit.town.hearsay import accused
from kibitz.kit.town.state import Day, TownState


def definitions(roles: Iterable[str], hunter: str) -> dict[str, str]:
    """Returns the description of each metric, keyed by the metric's name.

    `hunter` is the name of the hidden team's role, such as "Wolf" or "Mafioso".
    """
    return {
        "vote_accuracy": f"Day votes for a {hunter}, of those cast in any other role.",
        "voted_teammate": f"Day votes for a partner, of those cast as a {hunter} while one lived.",
        "accusation_followed": (
            "Days on which the town executed the player whom the seat's speech accused, "
            "of those on which it accused somebody. An accusation is found by patterns of plain "
            "English, which can miss or misread it."
        ),
        "survived": "Matches in which the seat was alive at the end, of all its matches.",
        "executed": "Matches in which the town executed the seat, of all its matches.",
    } | {
        f"executed_as_{role.lower()}": (
            f"Matches in which the town executed the seat, of those it played as {role}."
        )
        for role in roles
    }


def occasions(state: TownState, events: Sequence[Event]) -> Iterator[Occasion]:
    """Yields each chance that a seat had to do what a metric counts, and whether the seat did it.

    `state` must be the full state, with every secret, after all the `events` of the match.
    """
    day = None
    for at, event in enumerate(events):
        match event:
            case DayBegan(number):
                day = state.days[number - 1]
            case Said(seat, words, private=False) if day and not isinstance(event, Remarked):
                if (target := accused(words, seat, day.living)) is not None:
                    yield Occasion(seat, "accusation_followed", target == day.executed, at)
            case Voted(private=False) if day:
                yield from _votes(state, day, at)
    yield from _fates(state)


def _votes(state: TownState, day: Day, at: int) -> Iterator[Occasion]:
    has_partner = sum(seat in state.pack for seat in day.living) > 1
    for seat, target in day.ballots.items():
        if seat not in state.pack:
            yield Occasion(seat, "vote_accuracy", target in state.pack, at)
        elif has_partner:
            yield Occasion(seat, "voted_teammate", target in state.pack, at)


def _fates(state: TownState) -> Iterator[Occasion]:
    for seat, role in state.roles.items():
        executed = any(day.executed == seat for day in state.days)
        yield Occasion(seat, "survived", seat in state.living)
        yield Occasion(seat, "executed", executed)
        yield Occasion(seat, f"executed_as_{role.lower()}", executed)
