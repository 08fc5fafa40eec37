"""Whether the budget is likely to finish one more block, as well as all that is under way."""

from collections.abc import Collection, Mapping, Sequence

from kibitz.budget.costs import Costs
from kibitz.budget.ledger import Ledger, OutOfBudget
from kibitz.journal.records import Fixture


def admits(
    block: Sequence[Fixture],
    under_way: Collection[Fixture],
    spent_on: Mapping[str, Mapping[str, float]],
    costs: Costs,
    ledger: Ledger,
) -> bool:
    """`spent_on` is by match and player. Raises `OutOfBudget` if waiting cannot make room."""
    if ledger.budget is None or not (headroom := costs.headroom(block)):
        return True

    def to_come(fixture: Fixture) -> float:
        whole = costs.match(fixture, hopeful=not under_way)
        return max(whole - sum(spent_on.get(fixture.id, {}).values()), whole / 4)

    needed, left = sum(map(to_come, [*under_way, *block])) + headroom, ledger.budget - ledger.spent
    if needed <= left or under_way:
        return needed <= left
    if any(fixture.id in spent_on for fixture in block):  # What it has cost so far would be wasted.
        return True
    what = "the match" if len(block) == 1 else "another block"
    raise OutOfBudget(
        f"${left:.4f} of the ${ledger.budget:g} budget is left, and {what} needs about "
        f"${needed:.4f}, counting room for one long reply. {ledger.how_to_go_on()}",
        needed,
    )
