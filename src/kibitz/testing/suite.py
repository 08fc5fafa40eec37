"""The tests that every game inherits."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path
from typing import Any, ClassVar

from kibitz.core import Chance, Decision, Event, Game, Match, name
from kibitz.core.decisions import MAX_LISTED
from kibitz.games import find, load_plugins, plugins
from kibitz.testing.scripts import (
    MAX_STEPS,
    at_random,
    dealing,
    experiences,
    play_out,
    steps,
    with_bots,
)
from kibitz.testing.twins import except_once, redrawing, swap_two


def digest_of_play(game: str, options: str, *files: str) -> str:
    """Plays one match with each of the game's bots, and returns a hash of all that happened.

    Two processes can compare their hashes to check that the game is deterministic.
    """
    load_plugins(map(Path, files))
    digest = blake2b()
    for bot in find(game).bots:
        policy = with_bots("replay", lambda _match, _seat, bot=bot: bot)  # type: ignore[misc]
        match = play_out(Match(find(game), "replay", json.loads(options)), policy)
        digest.update(repr((match.log, match.outcome)).encode())
    return digest.hexdigest()


class GameSuite:
    """The tests that every game must pass.

    To use them, write a subclass whose name starts with "Test", and set `game` and `golden`.
    """

    game: ClassVar[Game[Any, Any]]
    golden: ClassVar[Path]
    """The folder of recorded transcripts, against which the game's text is compared."""
    variants: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """The sets of game options to test. The first and last sets also have recorded transcripts."""
    matches: ClassVar[int] = 20
    """How many matches a test plays for each set of options in `variants`."""
    has_secrets: ClassVar[bool] = True

    def may_differ(self, seat: int, event: Event) -> bool:
        """Returns whether the rules allow `event` to reveal a secret to `seat`.

        The suite plays two matches that differ in one secret. The first event at which a seat's two
        histories differ must be one that this method allows. Override it for each game.
        """
        return False

    def check(self, match: Match) -> None:
        """Override this to assert what must always be true in the game.

        The suite calls it during random play, before every answer and at the end of the match.
        """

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

    def test_composed_samples_are_legal_and_read_back_as_themselves(self) -> None:
        for seed, options in self._deals():
            match, listed = Match(self.game, seed, options), at_random(seed)
            while match.outcome is None:
                assert match.step < MAX_STEPS, "the match does not end"
                for seat, decision in match.pending.items():
                    action = listed(match, decision)
                    if decision.composed:
                        assert decision.options, "a composed decision lists a whole answer"
                        # `Decision.check` accepts any listed option without calling the game's own
                        # check, so call that check directly.
                        decision.composed.check(action)
                        action = decision.composed.sample(Chance(seed, f"{match.step}/{seat}"))
                        assert decision.read(f"Let me think.\nAnswer: {action}") == action
                    match.submit(seat, action)
                    self.check(match)

    def test_events_survive_storage(self) -> None:
        for seed, options in self._deals():
            for told in play_out(Match(self.game, seed, options), at_random(seed)).log:
                stored = json.loads(json.dumps(told.event.data()))
                assert self.game.events[type(told.event).__name__].load(stored) == told.event
                assert told.event.text()

    def test_bots_play_legally_from_their_own_view(self) -> None:
        assert {"random", "baseline"} <= self.game.bots.keys()
        for options in self.variants:
            for bot in self.game.bots:
                # Some seats play at random, so that the bot under test meets moves that it does not
                # expect.
                def cast(match: Match, seat: int, bot: str = bot) -> str:
                    return "random" if seat % 3 == 1 else bot

                match = Match(self.game, bot, options)
                for decision, action in steps(match, with_bots(bot, cast)):
                    assert action.strip()
                    assert self.game.situation(match.view(decision.seat))

    def test_replay_is_the_same_under_two_hash_seeds(self) -> None:
        code = "import sys, kibitz.testing.suite as t; print(t.digest_of_play(*sys.argv[1:]))"
        command = [sys.executable, "-c", code, self.game.name, json.dumps(self.variants[-1])]
        command += map(str, plugins.files())
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        first, second = (
            subprocess.check_output(command, env=env | {"PYTHONHASHSEED": seed}) for seed in "12"
        )
        assert first == second

    def test_transcripts_match_the_recording_of_this_version(self) -> None:
        """Checks that the text shown to seats matches the transcript recorded for this version.

        Set KIBITZ_RECORD=1 to record the transcript of a new version. An existing transcript is
        never overwritten.
        """
        wording = f".wording{self.game.wording}" if self.game.wording > 1 else ""
        path = self.golden / f"{self.game.name}.rules{self.game.version}{wording}.txt"
        recorded = [self.variants[0], *self.variants[1:][-1:]]
        text = "".join(self._recording(options) for options in recorded)
        if os.environ.get("KIBITZ_RECORD") and not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        diff = "\n".join(unified_diff(path.read_text("utf-8").split("\n"), text.split("\n"), n=1))
        assert not diff, f"What seats see has changed: raise the game's version or wording.\n{diff}"

    def _recording(self, options: Mapping[str, Any]) -> str:
        match = Match(self.game, "golden", options)
        view = match.view(next(iter(match.pending)))
        lines = [f"=== {json.dumps(options)}", self.game.rulebook(match.options)]
        lines += [*self.game.layout(view).splitlines(), self.game.situation(view)]
        for seat, items in enumerate(experiences(match, at_random("golden"))):
            lines.append(f"--- {name(seat)}")
            lines += [item.text() if isinstance(item, Event) else _asked(item) for item in items]
            # In such a game, a seat is shown only recent events and relies on this summary for the
            # position, so the summary is recorded too.
            if self.game.memory == "recent":
                lines.append(self.game.situation(match.view(seat)))
        return "\n".join(lines) + "\n"

    def test_twins_differ_first_where_the_secrecy_rule_allows(self) -> None:
        """Checks that no secret leaks, by comparing pairs of matches that differ in one secret.

        The secret is the order of two cards, one random number of the deal, or one secret choice.
        The first difference that each seat sees must be an event that `may_differ` allows.
        """
        differing = 0
        for seed, options in self._deals():
            original = experiences(Match(self.game, seed, options), at_random(seed))
            swapped = Match(self.game, seed, options, chance=dealing(swap_two(seed)))
            redrawn = Match(self.game, seed, options, chance=redrawing(self.game, seed, options))
            twins = [(experiences(twin, at_random(seed)), -1) for twin in (swapped, redrawn)]
            secret = [
                item
                for items in original
                for item in items
                if isinstance(item, Decision) and item.secret and len(item.options or "ab") > 1
            ]
            for changed in Chance(seed, "twin").shuffled(secret)[:3]:
                policy = except_once(changed, at_random(seed))
                twins.append((experiences(Match(self.game, seed, options), policy), changed.seat))
            for twin, chooser in twins:
                differing += twin != original
                for seat, (mine, theirs) in enumerate(zip(original, twin, strict=True)):
                    if seat != chooser:
                        self._check_first_difference(seat, mine, theirs, f"{seed} {options}")
        assert bool(differing) == self.has_secrets, (
            'Secrets come from table.chance("deal") before the first question, or from a secret '
            "Decision. A game with neither sets has_secrets = False."
        )

    def _check_first_difference(
        self, seat: int, mine: Sequence[object], theirs: Sequence[object], where: str
    ) -> None:
        pair = next((pair for pair in zip_longest(mine, theirs) if pair[0] != pair[1]), ())
        # The first difference between the two matches must be an event and never a question,
        # because a question may depend only on what the seat has already been told.
        assert all(isinstance(item, Event) and self.may_differ(seat, item) for item in pair), (
            f"{where}: a secret reaches {name(seat)} through {pair}"
        )


def _asked(decision: Decision) -> str:
    options = decision.options or ()
    offer = decision.described if len(options) > MAX_LISTED else " | ".join(options)
    return f"? {decision.prompt} [{offer or 'speech'}]"
