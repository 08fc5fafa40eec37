"""The state of a game of Avalon, built from the events that one viewer was told."""

from typing import NamedTuple

from kibitz.core import Event
from kibitz.games.avalon import events as ev
from kibitz.games.avalon.roles import EVIL, AvalonOptions, side_of
from kibitz.kit.talk import Remarked, Said


class Vote(NamedTuple):
    proposal: ev.Proposed
    result: ev.TeamVoted


class AvalonState:
    def __init__(self, options: AvalonOptions) -> None:
        self.options = options
        self.seats = range(options.seats)
        self.roles: dict[int, str] = {}
        """Each seat's role. Until the game ends, a player's view holds only that player's own role.
        """
        self.shown: list[list[ev.SawEvil | ev.SawMerlin | ev.SawSide]] = [[] for _ in self.seats]
        """For each seat, the events that secretly showed it other players' sides or roles."""
        self.leader: int | None = None
        self.proposal: ev.Proposed | None = None
        """The proposal that is being voted on, or whose team is now on its quest."""
        self.rejections = 0
        self.votes: list[Vote] = []
        self.quests: list[ev.QuestEnded] = []
        self.cards: dict[int, bool] = {}
        """Whether each seat played Fail on the latest quest. A player's view holds only its own
        card.
        """
        self.floor: list[int] = []
        """All the seats, ordered so that the seat that has waited longest to speak comes first."""
        self.ladies: list[int] = []
        """The seats that have held the Lady of the Lake, in order. The last one holds her now."""
        self.conferring: tuple[int, ...] = ()

    @property
    def quest(self) -> int:
        """Returns the number of the current quest, counting from 1."""
        return len(self.quests) + 1

    @property
    def successes(self) -> int:
        return sum(quest.succeeded for quest in self.quests)

    @property
    def failures(self) -> int:
        return len(self.quests) - self.successes

    @property
    def team_size(self) -> int:
        return self.options.team_sizes[self.quest - 1]

    @property
    def fails_needed(self) -> int:
        return self.options.fails_needed(self.quest)

    def holders(self, *roles: str) -> tuple[int, ...]:
        """Returns the seats that have any of `roles`.

        The seats are in seat order, because ordering them by role would reveal who has which role.
        """
        return tuple(seat for seat in self.seats if self.roles.get(seat) in roles)

    def clockwise(self, first: int) -> list[int]:
        return [*self.seats[first:], *self.seats[:first]]

    def sides_known(self, seat: int) -> dict[int, str]:
        """Returns the sides that the player in `seat` knows, by seat. Its own side is included."""
        sides = {seat: side_of(self.roles[seat])} | dict.fromkeys(self.conferring, EVIL)
        for sight in self.shown[seat]:
            match sight:
                case ev.SawEvil(_, others):
                    sides |= dict.fromkeys(others, EVIL)
                case ev.SawSide(_, target, side):
                    sides[target] = side
        return sides

    def evil_known(self, seat: int) -> set[int]:
        return {other for other, side in self.sides_known(seat).items() if side == EVIL}

    def merlins_seen(self, seat: int) -> tuple[int, ...]:
        """Returns the seats shown to `seat` as possibly Merlin. Only Percival is shown any."""
        return next((s.others for s in self.shown[seat] if isinstance(s, ev.SawMerlin)), ())

    def apply(self, event: Event) -> None:
        match event:
            case ev.Dealt(seat, role):
                self.roles[seat] = role
            case ev.SawEvil() | ev.SawMerlin() | ev.SawSide():
                self.shown[event.seat].append(event)
            case ev.Began(leader, lady):
                self.leader, self.floor = leader, self.clockwise(leader)
                self.ladies = [] if lady is None else [lady]
            case ev.Proposed():
                self.proposal, self.cards = event, {}
            case Said(seat) if not isinstance(event, Remarked):
                self.floor = [*(other for other in self.floor if other != seat), seat]
            case ev.TeamVoted():
                assert self.proposal
                self.votes.append(Vote(self.proposal, event))
                if not event.approved:
                    self.rejections += 1
                    self._pass_the_lead()
            case ev.Played(seat, fail):
                self.cards[seat] = fail
            case ev.QuestEnded():
                self.quests.append(event)
                self.rejections = 0
                self._pass_the_lead()
            case ev.Examined(_, target):
                self.ladies.append(target)
            case ev.Conferred(seats):
                self.conferring = seats
            case ev.Revealed(roles):
                self.roles = dict(enumerate(roles))

    def _pass_the_lead(self) -> None:
        assert self.proposal
        self.leader, self.proposal = (self.proposal.leader + 1) % len(self.seats), None
