"""Defines `kibitz check`, which makes a test call to each player and measures its replies."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kibitz.cli.flags import ModelFlags, Players, with_model_flags
from kibitz.cli.terminal import FAILED, say
from kibitz.core import BadInput, Match
from kibitz.core.players import Call, Usage
from kibitz.games import find

if TYPE_CHECKING:
    from kibitz.players.checkup import Checkup
    from kibitz.players.settings import PlayerSettings

_SHOWN = 200


@with_model_flags
def check(
    file: Annotated[
        Path | None, Argument(metavar="[FILE.toml]", help="Check this experiment's players.")
    ] = None,
    player: Players = None,
    calls: Annotated[
        int, Option(min=1, max=200, help="Calls to each model. More make estimates closer.")
    ] = 1,
    *,
    models: ModelFlags,
) -> None:
    """Put one typical question to each player, and show what came back or what to fix."""
    import asyncio

    from kibitz.budget.measurements import remember_check
    from kibitz.experiment.players import select_players
    from kibitz.players import checkup

    players = select_players(player or (), file, {}, models).approved()
    if not players:
        raise BadInput("Name a player, as in `kibitz check -p openai/gpt-5.5`.")

    async def check_all() -> list["Checkup"]:
        asked = {name: own for name, own in players.items() if not _is_built_in(own)}
        return await asyncio.gather(
            *(checkup.check(n, own, _matches(own, file, calls)) for n, own in asked.items())
        )

    results = asyncio.run(check_all())
    for found in results:
        remember_check(found.settings, found.replies)
        fine = "works" if found.action else "answers, but its first reply held no move"
        say(f"{found.player}: {'needs a fix' if found.fix else fine}")
        for label, text in _facts(found):
            say(f"  {label:<11}{text}")
    for name in players.keys() - {found.player for found in results}:
        say(f"{name}: needs no set-up")
    if any(found.fix for found in results):
        raise typer.Exit(FAILED)


def _is_built_in(player: "PlayerSettings") -> bool:
    return player.is_person or player.is_built_in


def _matches(player: "PlayerSettings", file: Path | None, calls: int) -> list[Match]:
    """Returns one match for each test call, each played up to a typical decision.

    The matches cycle through the experiment file's games, or are Coup if there is no file.
    """
    from kibitz.experiment.files import read_file
    from kibitz.experiment.settings import games_named
    from kibitz.players.checkup import typical_moment
    from kibitz.players.engine_protocols import PROTOCOLS

    if player.provider in PROTOCOLS:
        return [Match(find(PROTOCOLS[player.provider].games[0]), "check")]
    written = read_file(file) if file else {}
    named = None if written.get("plugins") else written.get("games")
    games = list(games_named(named or ["coup"]).values())
    numbers = range(calls if player.is_model else 1)
    return [typical_moment(games[number % len(games)], {}, number) for number in numbers]


def _facts(found: "Checkup") -> Iterator[tuple[str, str]]:
    """The labelled lines to print about one player."""
    calls = [call for _, call in found.replies]
    if call := next(iter(calls), None):
        yield "Answered", f"{call.model or 'a server'} at {call.host}, in {call.latency:.1f} s"
        yield "Reply", _brief(call.text)
    if found.action:
        yield "Read as", found.action
    elif call and call.verdict == "cut_off":
        yield (
            "Read as",
            f"nothing: it was still thinking at {call.max_tokens} tokens. "
            "A run would allow it more tokens.",
        )
    if call and found.settings.is_model:
        yield from _spend(found.settings, call)
        if calls[1:]:
            yield "Measured", _summary(calls)
        limits = ", ".join(f"{limit} {what}" for what, limit in found.limits.items())
        yield (
            "Limits",
            f"{limits} (usually for a minute)" if limits else "not stated; a run learns them",
        )
    if found.fix:
        yield "Fix", found.fix


def _summary(calls: Sequence[Call]) -> str:
    from kibitz.layout.sections import dollars

    mean = sum(call.usage.output for call in calls) / len(calls)
    cost = None if calls[0].cost is None else sum(call.cost or 0 for call in calls)
    return f"{len(calls)} replies of {mean:,.0f} tokens on average, which cost {dollars(cost)}"


def _spend(player: "PlayerSettings", call: Call) -> Iterator[tuple[str, str]]:
    from kibitz.layout.sections import dollars
    from kibitz.providers.prices import cost_of

    usage = call.usage
    thought = _brief(call.reasoning) if call.reasoning else "none shown"
    yield "Reasoning", f"{usage.reasoning} tokens: {thought}" if usage.reasoning else thought
    yield "Tokens", f"{usage.prompt} in, {usage.output} out" if usage.prompt else "not reported"
    yield (
        "Cache",
        f"{usage.cached} read, {usage.written} written (so short a prompt is seldom cached)",
    )
    rates = [cost_of(player, each, call.tier) for each in (Usage(1000), Usage(output=1000))]
    if None in rates:
        listed = "no list price, so a budget needs --price"
    else:
        each = " in, ".join(f"${1000 * (rate or 0):.4g}" for rate in rates)
        listed = f"{each} out for a million tokens, at the {call.tier} tier"
    yield "Price", f"{dollars(call.cost)} for this call; {listed}"


def _brief(text: str) -> str:
    return repr(text if len(text) <= _SHOWN else f"...{text[-_SHOWN:]}")
