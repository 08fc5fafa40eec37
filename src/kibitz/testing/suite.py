"""The suite that every game must pass, and tools for testing rules.

class TestCoup(GameSuite):
    game = find("coup")
    golden = Path(__file__).parent / "golden"

    def may_differ(self, seat, event): ...
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import unified_diff
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from kibitz.core import Chance, Decision, Event, Game, Match, name
from kibitz.core.decisions import MAX_LISTED
from kibitz.games import find, load_plugins, plugins

T = TypeVar("T")
Policy = Callable[[Match, Decision], str]
MAX_STEPS = 5_000


def dealing(arrange: Callable[[list[Any]], list[Any]]) -> Callable[[str, str], Chance]:
    """A `chance` for `Match` that passes the first shuffle of the deal through `arrange`."""

    class Arranged(Chance):
        done = False

        def shuffled(self, items: Any) -> list[Any]:
            pile, first, self.done = super().shuffled(items), not self.done, True
            return arrange(pile) if first else pile

    return lambda seed, stream: (Arranged if stream == "deal" else Chance)(seed, stream)


def stacked(game: Game[Any, Any], top: Sequence[Any], seed: str = "", **options: Any) -> Match:
    """A match whose deal starts with the cards in `top`."""

    def arrange(pile: list[Any]) -> list[Any]:
        for card in top:
            pile.remove(card)
        return [*top, *pile]

    return Match(game, seed, options, chance=dealing(arrange))


def at_random(seed: str) -> Policy:
    """Uniform play that picks the same option wherever two matches both offer it."""
    asked: Counter[tuple[int, str]] = Counter()

    def policy(match: Match, decision: Decision) -> str:
        asked[decision.seat, decision.kind] += 1
        salt = f"{seed}/{decision.seat}/{decision.kind}/{asked[decision.seat, decision.kind]}/"
        return min(
            decision.options or ["Hello."],
            key=lambda option: blake2b((salt + option).encode()).digest(),
        )

    return policy


def with_bots(seed: str, bots: Callable[[Match, int], str]) -> Policy:
    """Play by the game's bots. `bots(match, seat)` names the one that takes a seat."""

    def policy(match: Match, decision: Decision) -> str:
        bot = match.game.bots[bots(match, decision.seat)]
        chance = Chance(seed, f"bot/{match.step}/{decision.seat}")
        return bot(match.view(decision.seat), decision, chance)

    return policy


def steps(match: Match, policy: Policy) -> Iterator[tuple[Decision, str]]:
    """Play to the end, yielding each decision and its answer just before it is submitted."""
    while match.outcome is None:
        assert match.step < MAX_STEPS, "the match does not end"
        for seat, decision in match.pending.items():
            action = policy(match, decision)
            yield decision, action
            match.submit(seat, action)


def play_out(match: Match, policy: Policy) -> Match:
    for _ in steps(match, policy):
        pass
    return match


def experiences(match: Match, policy: Policy) -> list[list[Event | Decision]]:
    """Play to the end, and return all that each seat was told and asked, in order."""
    seats = range(match.options.seats)
    asked = [(len(match.log), 0, decision) for decision, _ in steps(match, policy)]
    return [
        [
            item
            for _, _, item in sorted(
                [entry for entry in asked if entry[2].seat == seat]
                + [(at, 1, told.event) for at, told in enumerate(match.log) if told.reaches(seat)],
                key=lambda entry: entry[:2],
            )
        ]
        for seat in seats
    ]


def fingerprint(game: str, options: str, *files: str) -> str:
    """A digest of whole matches by each bot, to compare between processes."""
    load_plugins(map(Path, files))
    digest = blake2b()
    for bot in find(game).bots:
        policy = with_bots("replay", lambda _match, _seat, bot=bot: bot)  # type: ignore[misc]
        match = play_out(Match(find(game), "replay", json.loads(options)), policy)
        digest.update(repr((match.log, match.outcome)).encode())
    return digest.hexdigest()


class GameSuite:
    """Subclass it under a name that pytest collects."""

    game: ClassVar[Game[Any, Any]]
    golden: ClassVar[Path]
    """The folder of recorded transcripts."""
    variants: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """The options to test under. The first and last are also recorded."""
    matches: ClassVar[int] = 20
    """Seeded matches for each variant and test."""
    has_secrets: ClassVar[bool] = True

    def may_differ(self, seat: int, event: Event) -> bool:
        """The secrecy rule: may `event` be the first thing that tells `seat` of a secret?"""
        return False

    def check(self, match: Match) -> None:
        """Assert the game's invariants. Called before every answer and at the end."""

    def _deals(self) -> Iterator[tuple[str, Mapping[str, Any]]]:
        for options in self.variants:
            for number in range(self.matches):
                yield f"suite-{number}", options

    def test_random_play_ends_and_keeps_the_invariants(self) -> None:
        for seed, options in self._deals():
            match = Match(self.game, seed, options)
            starting_sides = match.sides
            for decision, _ in steps(match, at_random(seed)):
                self.check(match)
                if (offered := decision.options) is not None:
                    assert len(set(offered)) == len(offered)
                    assert len(offered) <= MAX_LISTED or decision.described
            self.check(match)
            outcome = match.outcome
            assert outcome is not None and outcome.reason and not match.pending
            assert len(outcome.scores) == len(outcome.teams) == match.options.seats
            assert all(0 <= score <= 1 for score in outcome.scores)
            assert outcome.sides == starting_sides
            assert set(outcome.sides) <= set(self.game.sides or ["all"])

    def test_every_option_reads_back_as_itself(self) -> None:
        for options in self.variants:
            for decision, action in steps(Match(self.game, "read", options), at_random("read")):
                for option in decision.options or ():
                    assert decision.read(f"Let me think.\nAnswer: {option}") == option
                if decision.options:
                    assert decision.read(f"**Answer:** `{action.upper()}`.") == action
                    assert decision.read(action.lower()) == action

    def test_events_survive_storage(self) -> None:
        for seed, options in self._deals():
            for told in play_out(Match(self.game, seed, options), at_random(seed)).log:
                stored = json.loads(json.dumps(vars(told.event)))
                assert self.game.events[type(told.event).__name__].load(stored) == told.event
                assert told.event.text()

    def test_bots_play_legally_from_their_own_view(self) -> None:
        assert {"random", "baseline"} <= self.game.bots.keys()
        for options in self.variants:
            for bot in self.game.bots:
                # Beside random seats, which do what no bot expects.
                def cast(match: Match, seat: int, bot: str = bot) -> str:
                    return "random" if seat % 3 == 1 else bot

                match = Match(self.game, bot, options)
                for decision, action in steps(match, with_bots(bot, cast)):
                    assert action.strip()
                    assert self.game.situation(match.view(decision.seat))

    def test_replay_is_the_same_under_two_hash_seeds(self) -> None:
        code = "import sys, kibitz.testing as t; print(t.fingerprint(*sys.argv[1:]))"
        command = [sys.executable, "-c", code, self.game.name, json.dumps(self.variants[-1])]
        command += map(str, plugins.files())
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        first, second = (
            subprocess.check_output(command, env=env | {"PYTHONHASHSEED": seed}) for seed in "12"
        )
        assert first == second

    def test_transcripts_match_the_recording_of_this_version(self) -> None:
        """Set KIBITZ_RECORD=1 to record a new version. An existing one is never rewritten."""
        path = self.golden / f"{self.game.name}.rules{self.game.version}.txt"
        recorded = [self.variants[0], *self.variants[1:][-1:]]
        text = "".join(self._recording(options) for options in recorded)
        if os.environ.get("KIBITZ_RECORD") and not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        diff = "\n".join(unified_diff(path.read_text("utf-8").split("\n"), text.split("\n"), n=1))
        assert not diff, f"What seats see has changed, so raise the game's version.\n{diff}"

    def _recording(self, options: Mapping[str, Any]) -> str:
        match = Match(self.game, "golden", options)
        opening = self.game.situation(match.view(next(iter(match.pending))))
        lines = [f"=== {json.dumps(options)}", self.game.rulebook(match.options), opening]
        for seat, items in enumerate(experiences(match, at_random("golden"))):
            lines.append(f"--- {name(seat)}")
            lines += [item.text() if isinstance(item, Event) else _asked(item) for item in items]
        return "\n".join(lines) + "\n"

    def test_twins_differ_first_where_the_secrecy_rule_allows(self) -> None:
        """Two matches that differ in two hidden cards, or in one secret choice."""
        differing = 0
        for seed, options in self._deals():
            original = experiences(Match(self.game, seed, options), at_random(seed))
            swapped = Match(self.game, seed, options, chance=dealing(_swap_two(seed)))
            twins = [(experiences(swapped, at_random(seed)), -1)]
            secret = [
                item
                for items in original
                for item in items
                if isinstance(item, Decision) and item.secret and len(item.options or "ab") > 1
            ]
            for changed in Chance(seed, "twin").shuffled(secret)[:3]:
                policy = _except_once(changed, at_random(seed))
                twins.append((experiences(Match(self.game, seed, options), policy), changed.seat))
            for twin, chooser in twins:
                differing += twin != original
                for seat, (mine, theirs) in enumerate(zip(original, twin, strict=True)):
                    if seat != chooser:
                        self._check_first_difference(seat, mine, theirs, f"{seed} {options}")
        assert bool(differing) == self.has_secrets

    def _check_first_difference(
        self, seat: int, mine: Sequence[object], theirs: Sequence[object], where: str
    ) -> None:
        pair = next((pair for pair in zip_longest(mine, theirs) if pair[0] != pair[1]), ())
        # A question is never allowed: it must follow from what the seat has been told.
        assert all(isinstance(item, Event) and self.may_differ(seat, item) for item in pair), (
            f"{where}: a secret reaches {name(seat)} through {pair}"
        )


def _asked(decision: Decision) -> str:
    options = decision.options or ()
    offer = decision.described if len(options) > MAX_LISTED else " | ".join(options)
    return f"? {decision.prompt} [{offer or 'speech'}]"


def _swap_two(seed: str) -> Callable[[list[T]], list[T]]:
    def swap(pile: list[T]) -> list[T]:
        first, *rest = Chance(seed, "twin").shuffled(range(len(pile)))
        second = next((place for place in rest if pile[place] != pile[first]), first)
        pile[first], pile[second] = pile[second], pile[first]
        return pile

    return swap


def _except_once(changed: Decision, policy: Policy) -> Policy:
    waiting = [changed]

    def twin(match: Match, decision: Decision) -> str:
        action = policy(match, decision)
        if decision in waiting:
            waiting.clear()
            return next(other for other in decision.options or ["Psst."] if other != action)
        return action

    return twin
