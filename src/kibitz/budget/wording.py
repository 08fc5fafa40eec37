"""Puts an estimate of cost and time into words for the user."""

from collections.abc import Iterator

from kibitz.budget.estimate import Estimate, Range, TierEstimate
from kibitz.core import listing
from kibitz.layout.sections import Section, dollars

_WELL_MEASURED = 20


def estimate_section(estimate: Estimate) -> Section:
    rows = [
        [
            game.game,
            f"{game.matches.likely:,.0f}",
            *(_rough(part.likely) for part in (game.calls, game.prompt_tokens, game.output_tokens)),
            dollars(game.cost.likely if game.cost else None),
            f"\u00b1{_rough(game.margin.likely)}" if game.margin else "-",
        ]
        for game in estimate.games
    ]
    columns = ["Game", "Matches", "Calls", "Prompt tokens", "Output tokens", "Cost", "Interval"]
    notes = [_cost(estimate), *_evidence(estimate), *_waits(estimate)]
    return Section("Estimate", columns, rows, notes, words=("Game",))


def likely_dollars(cost: Range) -> str:
    if not cost.high:
        return dollars(0)
    return f"{dollars(cost.likely)} (between {dollars(cost.low)} and {dollars(cost.high)})"


def long_wait_warning(estimate: Estimate) -> str:
    chosen, standard = estimate.tiers["chosen"], estimate.tiers["standard"]
    return (
        f"On this tier the study will take about {duration(chosen.seconds.likely)}, and may take "
        f"{duration(chosen.seconds.high)}, because each step of a match waits its turn. With "
        f"--tier standard it would take about {duration(standard.seconds.likely)}."
    )


def duration(seconds: float) -> str:
    for unit, size in (("weeks", 604_800), ("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return "a minute"


def _rough(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def _cost(estimate: Estimate) -> str:
    cost, left, unpriced = estimate.cost, estimate.budget_left, listing(estimate.unpriced or [""])
    if cost is None:
        return f"Likely cost: unknown, because there is no price for {unpriced}."
    note = f"Likely cost: {likely_dollars(cost)}"
    note += f", plus an unknown sum for {unpriced}." if estimate.unpriced else "."
    if left is not None and cost.likely > left:
        note += f" The table shows only what the {dollars(left)} left in the budget should buy."
    elif left is not None and cost.high > left:
        note += f" The {dollars(left)} left in the budget may run out first."
    return note


def _evidence(estimate: Estimate) -> Iterator[str]:
    if guessed := [name for name, count in estimate.replies.items() if not count]:
        yield (
            f"No reply from {listing(guessed)} has been measured yet, so their length is a guess. "
            "`kibitz check` measures it, and so does any run."
        )
    elif few := [name for name, count in estimate.replies.items() if count < _WELL_MEASURED]:
        yield (
            f"Only a few replies from {listing(few)} have been measured. "
            f"`kibitz check --calls {_WELL_MEASURED}` would narrow the range."
        )


def _waits(estimate: Estimate) -> Iterator[str]:
    if not estimate.replies:
        return
    chosen, standard, cheapest = (estimate.tiers[n] for n in ("chosen", "standard", "cheapest"))
    yield f"Likely time: {_time(chosen)}."
    if estimate.takes_weeks:
        yield long_wait_warning(estimate)
    for name, other in (("standard", standard), ("cheapest", cheapest)):
        if other != chosen:
            cost = dollars(other.cost.likely if other.cost else None)
            yield f"With --tier {name}: {cost}, in {_time(other)}."


def _time(tier: TierEstimate) -> str:
    if tier.waves is None:
        return duration(tier.seconds.likely)
    return (
        f"{duration(tier.seconds.likely)}, if each of about {_rough(tier.waves.likely)} waves of "
        "batches takes half an hour"
    )
