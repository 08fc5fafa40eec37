"""The tokens and dollars that a Python function or a remote agent says that a call used."""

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
    """The call with the dollars that were `said`, or else with its tokens at the player's price.

    `counted` stands in for tokens that were not reported. Raises `ValueError` for a bad figure.
    """
    try:
        reported = _Reported.model_validate(said)
    except ValidationError as error:
        raise ValueError(f"{error.errors()[0]['loc'][0]} has to be a number, 0 or more") from None
    tokens = (reported.input_tokens, reported.output_tokens)
    usage = counted if tokens == (None, None) else Usage(tokens[0] or 0, output=tokens[1] or 0)
    price, cost = settings.price, reported.cost_usd
    # A price of nothing says that someone else pays, so an entrant cannot use up the host's budget.
    if price and not (price.input or price.output):
        cost = 0.0
    elif cost is None and price and usage:
        cost = cost_of(settings, usage, "standard")
    return replace(call, usage=usage or Usage(), cost=cost)
