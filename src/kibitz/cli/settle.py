"""Defines `kibitz settle`, which shows what failed calls may have cost, and lets the user enter the
provider's real bill.
"""

from typing import Annotated

from typer import Option

from kibitz.cli.flags import RunFolder, Secrets
from kibitz.cli.terminal import say, show_sections, tell, typed


def settle(
    folder: RunFolder,
    billed: Annotated[
        float | None, Option(metavar="USD", help="All that your bill shows for this run.")
    ] = None,
    player: Annotated[
        list[str] | None, Option("--player", "-p", help="The bill covers only these players.")
    ] = None,
    give_up_batches: Annotated[
        bool,
        Option(
            "--give-up-batches",
            help="Stop waiting for uncollected batches. Their cost is put in doubt, "
            "and their calls are made again on resume.",
        ),
    ] = False,
    secrets: Secrets = False,
) -> None:
    """Show the money that is in doubt, or settle it from your provider's bill."""
    import asyncio

    from kibitz.budget import doubt as settling
    from kibitz.layout.sections import Section, dollars
    from kibitz.reports.spoilers import in_play, withheld

    if give_up_batches:
        asyncio.run(settling.give_up_batches(folder))
    if billed is not None:
        extra = asyncio.run(settling.settle(folder, billed, player or ()))
        say(f"The calls in doubt are settled at {dollars(extra)}.\n")
    accounts = settling.accounts(folder)
    # While people are still playing the match, show only the total. One player's bill could reveal
    # that it woke at night.
    if accounts and withheld(folder, secrets):
        accounts = {"all players": settling.total(accounts.values())}
        tell(in_play(folder))
    rows = [
        [
            name or "(not recorded)",
            dollars(own.billed),
            dollars(own.in_doubt),
            str(own.doubtful_calls),
        ]
        for name, own in accounts.items()
    ]
    note = "Nothing is in doubt."
    if any(own.in_doubt for own in accounts.values()):
        note = (
            "Money in doubt counts against the budget. Look up what these players were billed in "
            f"all, and enter it: kibitz settle {typed(folder)} --billed USD [-p PLAYER]"
        )
    if waiting := sum(own.in_batches for own in accounts.values()):
        note += f" Up to {dollars(waiting)} more is in batches that have not been collected."
    columns = ["Player", "Known to be billed", "In doubt, at most", "Calls in doubt"]
    show_sections([Section("Money", columns if rows else (), rows, [note])])
