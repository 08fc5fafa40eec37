"""Turns `reasoning_effort` into each provider's own request fields.

One flag sets the effort of every model in a run, so a model that lacks the requested level gets the
nearest level that it has.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple


class Wish(NamedTuple):
    """The reasoning effort that is wanted from a model, and the output cap it must fit in."""

    model: str
    effort: str | None
    summary: bool
    """Whether to ask for a summary of the reasoning, where doing so does not change play."""
    cap: int


Fields = Callable[[Wish], dict[str, Any]]
_OFF = {"thinking": {"type": "disabled"}}
_THREE_LEVELS = {"none": "low", "minimal": "low", "medium": "high", "xhigh": "max"}
_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d\d?)(?:[-.](\d))?(?!\d)")
_ALWAYS_THINKS = re.compile(r"fable|mythos")
_LEAST_BUDGET = 1_024
_BUDGETS = {"minimal": _LEAST_BUDGET, "low": 2_048, "medium": 8_192, "high": 16_384}
_LARGEST_BUDGET = 24_576


def plain(wish: Wish) -> dict[str, Any]:
    return {"reasoning_effort": wish.effort} if wish.effort else {}


def nested(wish: Wish) -> dict[str, Any]:
    return {"reasoning": {"effort": wish.effort}} if wish.effort else {}


def switched_off(wish: Wish) -> dict[str, Any]:
    """Returns the request fields for the reasoning effort.

    The effort is sent unchanged, except that "none" is sent as a field that turns thinking off.
    """
    return _OFF if wish.effort == "none" else plain(wish)


def on_or_off(wish: Wish) -> dict[str, Any]:
    if not wish.effort:
        return {}
    return _OFF if wish.effort == "none" else {"thinking": {"type": "enabled"}}


def low_high_or_max(wish: Wish) -> dict[str, Any]:
    return plain(wish._replace(effort=_THREE_LEVELS.get(wish.effort or "", wish.effort)))


def unadjustable(wish: Wish) -> dict[str, Any]:
    return {}


def gemini(wish: Wish) -> dict[str, Any]:
    """Returns Gemini's request fields for the effort and for summaries of its reasoning.

    Gemini refuses `reasoning_effort` together with a request for summaries. So we send Gemini's
    `thinking_level` field instead where that is possible, and otherwise do without summaries.
    """
    has_level = wish.effort in ("low", "medium", "high") and "gemini-2" not in wish.model
    if not wish.summary or (wish.effort and not has_level):
        return plain(wish)
    config = {"include_thoughts": True} | ({"thinking_level": wish.effort} if wish.effort else {})
    return {"extra_body": {"google": {"thinking_config": config}}}


def claude(wish: Wish) -> dict[str, Any]:
    """Returns Claude's request fields for the effort, which depend on the model's version.

    Versions before 4.6 take a budget of thinking tokens, and later ones take a level. From version
    5 on, Claude thinks even if no effort is given.
    """
    found, effort = _CLAUDE_VERSION.search(wish.model), wish.effort
    version = (int(found[1]), int(found[2] or 0)) if found else (4, 7)
    adaptive = {"thinking": {"type": "adaptive", "display": "summarized"}}
    if not effort:
        return adaptive if version >= (5, 0) and wish.summary else {}
    if effort == "none" and not _ALWAYS_THINKS.search(wish.model):
        if version < (5, 5) or "haiku" in wish.model:
            return _OFF
        if version == (5, 5) and "sonnet" in wish.model:
            return {"thinking": {"type": "between_tools"}}
    if version < (4, 6):
        # The budget has to leave room under the output cap for the answer.
        budget = min(_BUDGETS.get(effort, _LARGEST_BUDGET), wish.cap - _LEAST_BUDGET)
        return {"thinking": {"type": "enabled", "budget_tokens": max(budget, _LEAST_BUDGET)}}
    nearest = {"none": "low", "minimal": "low"} | ({"xhigh": "high"} if version < (4, 7) else {})
    return adaptive | {"output_config": {"effort": nearest.get(effort, effort)}}
