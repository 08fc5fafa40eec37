"""Reads the tokens and dollars that a Python function or a remote agent reports for a call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from kibitz.core.players import Call, Usage
from kibitz.providers.prices import cost_of
from kibitz.providers.settings import ModelSettings

_Tokens = Annotated[int, Field(ge=0, le=10**9)]


class _Reported(BaseModel):
    input_tokens: _Tokens | None = None
    output_tokens: _Tokens | None = None
    cost_usd: Annotated[float, Field(ge=0, le=10**6)] | None = None


def with_cost(
    call: Call, settings: ModelSettings, said: Mapping[str, Any], counted: Usage | None = None
) -> Call:
    """Returns `call` with its tokens and cost filled in from the player's own report, `said`.

    If the report has no cost, the tokens are charged at the player's price. If it has no token
    counts, `counted` is used. Raises `ValueError` if a reported figure is invalid.
    """
    try:
        reported = _Reported.model_validate(said)
    except ValidationError as error:
        raise ValueError(f"{error.errors()[0]['loc'][0]} has to be a number, 0 or more") from None
    tokens = (reported.input_tokens, reported.output_tokens)
    usage = counted if tokens == (None, None) else Usage(tokens[0] or 0, output=tokens[1] or 0)
    price, cost = settings.price, reported.cost_usd
    # A price of zero means that someone else pays for this player. Its reported cost is then
    # ignored, so that another person's agent cannot use up this run's budget.
    if price and not (price.input or price.output):
        cost = 0.0
    elif cost is None and price and usage:
        cost = cost_of(settings, usage, "standard")
    return replace(call, usage=usage or Usage(), cost=cost)
