"""Turns a line-up of players into a block: one deal, with the players moved round the table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kibitz.core import BadInput, Chance, Game, Match
from kibitz.core.state import ALL
from kibitz.journal.records import Block, Fixture, ScheduledBlock, Tags
from kibitz.players import prompts
from kibitz.ratings.likelihood import Finish, Seat
from kibitz.scheduling.settings import ScheduleSettings


@dataclass(frozen=True)
class Deal:
    seed: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Placing:
    """Who sits where in one match."""

    players: Sequence[str]
    briefs: Sequence[str] = ()
    tags: Tags = field(default_factory=Tags)
    deal: Deal | None = None
    """This match's own deal, or None to use the deal that its block of matches shares."""


class Seating:
    """Decides who sits where in one game's blocks. A block is a set of matches on one deal."""

    def __init__(self, game: Game[Any, Any], experiment: ScheduleSettings, *, copies: bool) -> None:
        """`copies` says whether the schedule fills a table with copies of one player."""
        self.game = game
        self.experiment = experiment
        self.seats: int = experiment.options[game.name]["seats"]
        self.by_sides = bool(game.sides) and experiment.seating == "sides"
        self.mixes = (
            self.by_sides
            and bool(game.hiding)
            and experiment.mixed_tables
            and len(experiment.players) > 1
        )
        """Whether some matches share their seats at random between two players, to test whether a
        player recognises the other seats that it fills.
        """
        # A remote agent is one program, which would learn the secrets of every seat that it held.
        # So it gets a single seat at a table, except in board games, which have no secrets.
        self._remote = {name for name, player in experiment.players.items() if player.is_remote}
        self._single = set() if game.perfect_information else self._remote
        if self._single:
            self._check_room_for_agents(copies)

    def _check_room_for_agents(self, copies: bool) -> None:
        experiment, rule = self.experiment, "A remote agent takes only one seat at a table"
        if copies:
            raise BadInput(f"{rule}, and the {experiment.schedule} study seats a player's copies.")
        if experiment.seating == "sides" and (self.game.sides or self.game.cooperative):
            raise BadInput(f'{rule}, so {self.game.name} needs seating = "field".')
        needs_others = self.width < self.seats or self.game.cooperative
        if needs_others and self._single == experiment.players.keys():
            raise BadInput(
                f"{rule}. Add a player to fill the other seats in {self.game.name}, "
                "such as bot/baseline."
            )

    def _one_seat_each(self, seated: Sequence[str], deal: Deal) -> list[str]:
        """Returns `seated` with each remote agent left in only one seat.

        Any other seats that the agent had are given to other players.
        """
        chance, result = Chance(deal.seed, "spare seats"), list(seated)
        others = [name for name in self.experiment.players if name not in self._single]
        others = chance.shuffled([name for name in others if name in seated] or others)
        for seat in chance.shuffled(range(self.seats)):
            if result[seat] in self._single and result.count(result[seat]) > 1:
                result[seat] = min(others, key=result.count)
        return result

    @property
    def width(self) -> int:
        """The number of different players in one block (a set of matches on one deal)."""
        if self.game.cooperative:
            return 1 if self.experiment.seating == "sides" else min(2, len(self.experiment.players))
        return min(2 if self.by_sides else self.seats, len(self.experiment.players))

    @cached_property
    def _ladder(self) -> dict[str, float]:
        """The measured ratings of the game's engines, by name.

        The result is empty unless the game has its default options, since the ratings were measured
        with the defaults.
        """
        usual = self.game.options.parse({}, self.game.name).model_dump(mode="json")
        measured = self.game.ladder if self.experiment.options[self.game.name] == usual else {}
        return {f"engine/{level}": rating for level, rating in measured.items()}

    def pins(self, players: Iterable[str]) -> dict[str, float]:
        """Returns the fixed rating of each of `players` that is a built-in engine with a known
        rating.
        """
        known = self.experiment.players
        models = {name: known[name].model if name in known else name for name in players}
        return {name: self._ladder[own] for name, own in models.items() if own in self._ladder}

    def deal(self, number: int) -> Deal:
        """Returns the seed and options of deal `number`, with its opening in a board game."""
        game, seed = self.game, self.experiment.seed
        options = dict(self.experiment.options[game.name])
        if game.opening:
            drawn = game.opening(seed, number)
            options |= {key: value for key, value in drawn.items() if not options.get(key)}
        return Deal(Chance(seed, f"deal/{game.name}/{number}").token(), options)

    def rotations(self, lineup: Sequence[str], deal: Deal, *, apart: bool = False) -> list[Placing]:
        """Returns the seatings for matches on one deal, so each player has every seat or side once.

        With `apart`, each player instead fills every seat of one match.
        """
        placings, remembers = [], not self._remote.isdisjoint(lineup)
        for turn in range(len(lineup)):
            # A remote agent could remember the cards from the block's earlier matches, so deal
            # afresh.
            own = (
                Deal(Chance(deal.seed, f"fresh/{turn}").token(), deal.options)
                if remembers
                else deal
            )
            places: Sequence[int] = range(self.seats)
            if self.by_sides:
                sides = Match(self.game, own.seed, own.options).sides
                places = [self.game.sides.index(side) for side in sides]
            seated = [_taker(lineup, place, turn, apart) for place in places]
            placings.append(
                Placing(self._one_seat_each(seated, own) if remembers else seated, deal=own)
            )
        return placings

    def mixtures(self, pair: Sequence[str], deal: Deal) -> list[Placing]:
        """Returns two seatings for one deal, each sharing the seats between two players at random.

        A seat's writing style then says nothing about its side. The two seatings are drawn
        independently, as the test for recognising one's own seats assumes. The players get equally
        many seats. If the number of seats is odd, each player gets the extra seat in one match.
        """
        chance = Chance(deal.seed, "mixed seats")
        return [
            Placing(
                chance.shuffled([_taker(pair, seat, turn, False) for seat in range(self.seats)]),
                tags=Tags(mixed=True),
            )
            for turn in range(len(pair))
        ]

    def against_hider(self, hider: str, other: str, deal: Deal) -> list[Placing]:
        """Returns two seatings for one deal, for a `hider` that recognises its own writing style.

        `hider` takes the hiding side in both matches. The seeking side goes to `other` in one match
        and to `hider` in the second. Style is then no help to `hider`, because whenever it is
        seeking, it also fills every other seat.
        """
        sides = Match(self.game, deal.seed, deal.options).sides
        return [
            Placing([hider if side == self.game.hiding else seeker for side in sides])
            for seeker in (other, hider)
        ]

    def sketch(self, lineup: Sequence[str], *, apart: bool = False) -> list[Finish]:
        """Returns made-up results for the matches that this line-up would play on one deal.

        The results are used to estimate how much such matches would narrow the ratings' intervals.
        """
        if not self.game.sides:
            sides = [ALL] * self.seats
        elif self.by_sides:
            sides = list(self.game.sides)
        else:
            sides = list(Match(self.game, "", self.experiment.options[self.game.name]).sides)
        return [
            Finish(
                tuple(
                    Seat(
                        _taker(lineup, at, turn, apart),
                        side,
                        side,
                        at / len(sides) if side == ALL else float(side == sides[0]),
                    )
                    for at, side in enumerate(sides)
                )
            )
            for turn in range(len(lineup))
        ]

    def block(
        self,
        number: int,
        first_match: int,
        deal: Deal,
        placings: Sequence[Placing],
        *,
        rated: bool = True,
        apart: bool = False,
        round: int = 0,
        subject: str = "",
    ) -> ScheduledBlock:
        """Builds a block (a set of matches on one deal), with one match for each of `placings`.

        `number` is the block's index, and `first_match` is how many matches come before the block.
        """
        game = self.game
        lineup = tuple(dict.fromkeys(name for placing in placings for name in placing.players))
        # The suffix keeps blocks apart when the exports of several runs are rated together.
        block_id = f"{game.name}-b{number + 1}-{Chance(deal.seed, 'id').token()[:6]}"
        fixtures = tuple(
            Fixture(
                id=f"{game.name}-{match}",
                block=block_id,
                game=game.name,
                seed=(placing.deal or deal).seed,
                options=(placing.deal or deal).options,
                players=tuple(placing.players),
                rules_version=game.version,
                wording=game.wording,
                prompt_version=prompts.VERSION,
                pins=self.pins(placing.players),
                briefs=tuple(placing.briefs),
                tags=placing.tags,
            )
            for match, placing in enumerate(placings, first_match + 1)
        )
        block = Block(
            id=block_id,
            game=game.name,
            lineup=lineup,
            size=len(fixtures),
            rated=rated and not game.cooperative,
            apart=apart,
            mixed=any(placing.tags.mixed for placing in placings),
            round=round,
            subject=subject,
        )
        return ScheduledBlock(block, fixtures)


def _taker(lineup: Sequence[str], place: int, turn: int, apart: bool) -> str:
    """The player who takes the seat or side `place`, in match number `turn` of a block."""
    return lineup[(turn if apart else place + turn) % len(lineup)]
