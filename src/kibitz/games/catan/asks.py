"""The questions that Catan puts to a seat."""

from dataclasses import dataclass

from kibitz.core import BadReply, Chance, Composed, Decision, IllegalAction, name
from kibitz.core.decisions import MAX_LISTED
from kibitz.games.catan import choices, legal
from kibitz.games.catan.cards import MAX_WORDS, some, spelled
from kibitz.games.catan.notation import Roll, parse_action, write
from kibitz.games.catan.reading import read_line
from kibitz.games.catan.state import CatanState, Phase

_GO_ON = "More moves may follow, with semicolons between."
_HOW = {
    Phase.OPENING: (
        'Write "settle" and a free corner, then a semicolon, then "road" and the two corners of '
        "your road, with a hyphen between."
    ),
    Phase.ROLL: "After a card, the dice are rolled for you.",
    Phase.DISCARD: 'Write "discard", and then a number before each resource.',
    Phase.ROBBER: _GO_ON,
    Phase.TURN: (
        "You may make several moves, with semicolons between, and later ones may use what earlier "
        'ones bring. Unless the last is "end", you are asked again.'
    ),
    Phase.ANSWER: (
        'Or write "counter", the cards that you would give, "for", and those that you would get.'
    ),
    Phase.PICK: _GO_ON,
}
_OFFERS = " An offer may be of any cards, and may name one player."
_TALK = f" To be heard, add up to {MAX_WORDS} characters in double quotes, after your last move."
_TALK_WITH_A_CARD = f" With a card, you may add up to {MAX_WORDS} characters in double quotes."
_MANY_WAYS = ("knight", "free roads", "plenty", "offer")


@dataclass(slots=True)
class _Composer:
    """Reads, checks and samples the answers that one seat writes in its own words, such as a whole
    turn.
    """

    state: CatanState
    seat: int

    def read(self, line: str) -> str:
        moves, words = read_line(line, self.seat, self.state.phase is Phase.ANSWER)
        try:
            moves = legal.checked(self.state, self.seat, moves)
        except IllegalAction as error:
            raise BadReply("illegal", str(error)) from None
        # Any speech that a seat adds to the move "roll" is dropped. A seat is asked before its roll
        # only when it holds a development card, and talking would show that it had been asked.
        may_talk = self.state.options.talk and not isinstance(moves[-1], Roll)
        return write(moves, words if may_talk else "")

    def check(self, action: str) -> None:
        try:
            moves, words = parse_action(action, self.seat, self.state.phase is Phase.ANSWER)
        except BadReply as error:
            raise IllegalAction(str(error)) from None
        legal.checked(self.state, self.seat, moves)
        if words and not self.state.options.talk:
            raise IllegalAction("There is no talk in this game.")
        if len(words) > MAX_WORDS:
            raise IllegalAction(f"You may say at most {MAX_WORDS} characters with a move.")

    def sample(self, chance: Chance) -> str:
        return choices.sample(self.state, self.seat, chance)


def question(state: CatanState, seat: int) -> Decision:
    """Builds the question that `seat` must answer in the current phase."""
    options, prompt = choices.options(state, seat), _prompt(state, seat)
    if len(options) == 1 and not _might_have_a_choice(state, seat):
        telling = state.phase is Phase.TURN and state.counts[seat] > 1
        return Decision(seat, str(state.phase), prompt, options, telling=telling)
    composer = _Composer(state.without_secrets(seat), seat)
    routine = len(options) == 1 and _goes_without_saying(state)
    return Decision(
        seat,
        str(state.phase),
        prompt,
        options,
        described=_described(state, options),
        composed=Composed(composer.read, composer.check, composer.sample),
        routine=routine,
        telling=routine and not state.agreed,
    )


def _goes_without_saying(state: CatanState) -> bool:
    """Whether a seat that has only one listed move can make it without a call to its model.

    Other models cannot see whether a seat was asked, but they can hear it talk. So the seat is
    still asked wherever its silence could show that it had no other move.
    """
    if state.phase is Phase.TURN:
        return not state.options.talk
    return state.phase is Phase.ROLL or state.agreed


def _might_have_a_choice(state: CatanState, seat: int) -> bool:
    """Whether, for all that the other players know, the seat could have more than one move.

    Such a seat is asked even when it has only one move. A forced move is made at once, which would
    tell the table that the seat had no other.
    """
    if state.phase is Phase.TURN:
        # After a theft, the other players may not know which cards a seat holds, so any seat with
        # two cards might be able to buy a road. In a game without trade offers, asking every such
        # seat would add many model calls. In such a game the question is only marked `telling`, so
        # that it is asked only when people are playing.
        has_cards = state.counts[seat] > 1 and state.options.offers > 0
        return has_cards or (state.face_down[seat] > state.bought and not state.card_played)
    return state.phase is not Phase.DISCARD


def _prompt(state: CatanState, seat: int) -> str:
    hand = f"You hold {spelled(state.hands[seat])}."
    match state.phase:
        case Phase.TURN:
            return f"{hand} Build, trade or end your turn."
        case Phase.ROLL:
            return f"{hand} Roll, or play a development card first."
        case Phase.DISCARD:
            return f"{hand} Discard {some(state.counts[seat] // 2, 'card')}."
        case Phase.ROBBER:
            return f"{hand} Move the robber, and rob a player who has a building there."
        case Phase.ANSWER:
            offer = state.offers[-1]
            return (
                f"{hand} {name(offer.seat)} offers a trade: you would give {spelled(offer.get)} "
                f"and get {spelled(offer.give)}."
            )
        case Phase.PICK:
            deals = " ".join(
                f"With {name(d.partner)} you would give {spelled(d.give)} and get {spelled(d.get)}."
                for d in state.deals
            )
            return (
                f"{hand} {deals} {'It is agreed' if state.agreed else 'Pick one trade, or none'}."
            )
    if state.settlements[seat]:
        return "Place your second settlement and its road. It collects a card from each hex."
    return "Place your first settlement and its road."


def _described(state: CatanState, options: tuple[str, ...]) -> str:
    """Explains how to write an answer, and sums up the options if there are too many to list."""
    how = _HOW[state.phase]
    if len(options) > MAX_LISTED and state.phase is not Phase.OPENING:
        few = [option for option in options if not option.startswith(_MANY_WAYS)]
        many = [verb for verb in _MANY_WAYS if any(each.startswith(verb) for each in options)]
        how = f"You may choose: {' | '.join(few)}\nAlso open to you: {', '.join(many)}.\n{how}"
    if state.phase is Phase.TURN and legal.may_offer(state):
        how += _OFFERS
    if state.options.talk:
        how += _TALK_WITH_A_CARD if state.phase is Phase.ROLL else _TALK
    return how
