"""The rules of Coup, in rulebook order."""

from contextlib import suppress

from kibitz.core import EVERYONE, REFEREE, Outcome, Table
from kibitz.games.coup import asks
from kibitz.games.coup import events as ev
from kibitz.games.coup.cards import ACTIONS, CHARACTERS, COPIES, CoupOptions
from kibitz.games.coup.state import CoupState
from kibitz.kit.talk import talk

CoupTable = Table[CoupOptions, CoupState]


class _OneLeft(Exception):
    """Raised when only one player is left, to end the game at once, even in the middle of a
    turn.
    """


async def play(table: CoupTable) -> Outcome:
    state = table.state
    table.tell(ev.Shuffled(tuple(table.chance("deal").shuffled(CHARACTERS * COPIES))), to=REFEREE)
    for seat in table.seats:
        _draw(table, seat, 2)
    actor = 0
    with suppress(_OneLeft):
        for number in range(1, table.options.max_turns + 1):
            table.tell(ev.TurnBegan(actor, number), to=EVERYONE)
            if table.options.talk:
                await talk(table, [actor], asks.SPEECH, to=EVERYONE)
            await _turn(table, actor)
            previous, actor = actor, state.after(actor)[0]
            if actor < previous:
                table.tell(ev.RoundEnded(), to=EVERYONE)
    table.tell(ev.Ended(tuple(state.living)), to=EVERYONE)
    return _placements(state)


async def _turn(table: CoupTable, actor: int) -> None:
    verb, target = asks.read_action(await table.ask(asks.action(table.state, actor)))
    action = ACTIONS[verb]
    table.tell(ev.Declared(actor, verb, target), to=EVERYONE)
    blockers = table.state.after(actor) if target is None else [target]
    answered: dict[int, str] = {}

    if action.claim:
        answered = await _invite_challenges(table, actor, action.claim, target, action.blocked_by)
        challenger = _challenger(answered)
        if challenger is not None and not await _prove(table, actor, action.claim, challenger):
            if action.cost:
                table.tell(ev.Refunded(actor, action.cost), to=EVERYONE)
            return
        if challenger == target and not table.options.block_after_challenge:
            blockers = []
        # The target can be asked "challenge, block or pass?" in one question, if it is the last
        # seat to be asked. So keep the last answer, to avoid asking about the block twice. If
        # somebody challenged, discard the answers, and ask about the block again.
        answered = {} if challenger is not None else dict([answered.popitem()])

    for seat in blockers if action.blocked_by else []:
        if seat in table.state.out:
            continue
        answer = answered.get(seat) or await table.ask(asks.block(table.state, seat, verb))
        if answer == "pass":
            table.tell(ev.Unblocked(seat), to=EVERYONE)
        elif await _block_stands(table, seat, answer.removeprefix("block ")):
            return
        else:
            # An action can be blocked only once, so nobody else may try after a block has failed.
            break

    await _take_effect(table, actor, verb, target)


async def _invite_challenges(
    table: CoupTable,
    claimant: int,
    card: str,
    target: int | None = None,
    blocks: tuple[str, ...] = (),
) -> dict[int, str]:
    """Asks the other seats in turn until one challenges the claim, and returns their answers.

    If the action's target is the last seat to be asked, the same question also asks whether it
    blocks. The target would learn nothing between two separate questions, so one is enough.
    """
    answers = {}
    others = table.state.after(claimant)
    for seat in others:
        offered = blocks if seat == target == others[-1] else ()
        answers[seat] = await table.ask(asks.challenge(table.state, seat, claimant, card, offered))
        if answers[seat] == "challenge":
            table.tell(ev.Challenged(seat, claimant, card), to=EVERYONE)
            break
        table.tell(ev.Unchallenged(seat), to=EVERYONE)
    return answers


def _challenger(answers: dict[int, str]) -> int | None:
    return next((seat for seat, answer in answers.items() if answer == "challenge"), None)


async def _prove(table: CoupTable, claimant: int, card: str, challenger: int) -> bool:
    """Resolves a challenge, and returns whether the claimant showed the card."""
    if table.options.auto_reveal:
        shows = card in table.state.hands[claimant]
    else:
        shows = await table.ask(asks.prove(table.state, claimant, card)) == "show"
    if shows:
        table.tell(ev.Showed(claimant, card), to=EVERYONE)
        _shuffle_in(table, [card])
        _draw(table, claimant, 1)
    else:
        table.tell(ev.Conceded(claimant, card), to=EVERYONE)
    await _lose_influence(table, challenger if shows else claimant)
    return shows


async def _block_stands(table: CoupTable, blocker: int, card: str) -> bool:
    table.tell(ev.Blocked(blocker, card), to=EVERYONE)
    challenger = _challenger(await _invite_challenges(table, blocker, card))
    if challenger is not None and not await _prove(table, blocker, card, challenger):
        return False
    table.tell(ev.BlockStood(), to=EVERYONE)
    return True


async def _take_effect(table: CoupTable, actor: int, verb: str, target: int | None) -> None:
    if verb == "exchange":
        await _exchange(table, actor)
    elif target is None:
        table.tell(ev.Gained(actor, ACTIONS[verb].gain), to=EVERYONE)
    elif verb == "steal":
        table.tell(ev.Gained(actor, min(2, table.state.coins[target]), target), to=EVERYONE)
    elif target not in table.state.out:
        await _lose_influence(table, target)


async def _exchange(table: CoupTable, seat: int) -> None:
    _draw(table, seat, 2)
    returned = list(table.state.hands[seat])
    for card in (await table.ask(asks.keep(table.state, seat))).split()[1:]:
        returned.remove(card)
    table.tell(ev.Returned(seat, tuple(returned)), to=seat)
    _shuffle_in(table, returned)
    table.tell(ev.Exchanged(seat), to=EVERYONE)


async def _lose_influence(table: CoupTable, seat: int) -> None:
    card = (await table.ask(asks.lose(table.state, seat))).removeprefix("lose ")
    table.tell(ev.Lost(seat, card), to=EVERYONE)
    if not table.state.influence(seat):
        table.tell(ev.Eliminated(seat), to=EVERYONE)
        if len(table.state.living) == 1:
            raise _OneLeft


def _draw(table: CoupTable, seat: int, count: int) -> None:
    table.tell(ev.Drew(seat, tuple(table.state.deck[:count])), to=seat)


def _shuffle_in(table: CoupTable, cards: list[str]) -> None:
    deck = table.chance("reshuffle").shuffled(table.state.deck + cards)
    table.tell(ev.Shuffled(tuple(deck)), to=REFEREE)


def _placements(state: CoupState) -> Outcome:
    """Scores each seat by the fraction of its opponents that it outlasted.

    Seats that are still in at the turn limit share the average score of the top places.
    """
    shared = (len(state.out) + state.seats - 1) / 2
    beaten = [state.out.index(s) if s in state.out else shared for s in range(state.seats)]
    reason = "last player standing" if len(state.living) == 1 else "turn cap"
    return Outcome(tuple(count / (state.seats - 1) for count in beaten), reason, rounds=state.turn)
