"""Exports a run as training data, in the conversational formats of the TRL library."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby, takewhile
from statistics import fmean
from typing import Any

from kibitz.core import Game
from kibitz.core.players import REPLIES, Call, Message
from kibitz.games import find, recall_plugins
from kibitz.journal.reader import Journal
from kibitz.journal.records import Fixture, Played
from kibitz.players import prompts
from kibitz.players.attempts import KEPT
from kibitz.providers.tokens import likely_tokens
from kibitz.reports.grades import CLEAR_LOSS, GradedDecision, graded_decisions, values_for_forks

Rows = Iterator[dict[str, Any]]
RESULTS = ("won", "lost", "between")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Filters:
    game: str | None = None
    player: str | None = None
    side: str | None = None
    result: str | None = None
    max_loss: float | None = None
    """If set, only graded moves that lost at most this much value are kept."""
    reasoning: bool = False
    """Whether each reply that is trained on starts with its reasoning, in `<think>` tags."""
    per_turn: bool = False
    hindsight: bool = False
    """Whether to keep the preference pairs that may reward a lucky guess about hidden cards.

    Such pairs come from forks (matches played again from one decision) of games with secrets and no
    grader, where the replies can be ranked only by the final score.
    """

    def admit(self, played: Played, seat: int) -> bool:
        fixture, outcome = played.fixture, played.outcome
        if outcome is None:
            return False
        result = {1.0: "won", 0.0: "lost"}.get(outcome.scores[seat], "between")
        facts = (fixture.game, fixture.players[seat], outcome.sides[seat], result)
        wanted = (self.game, self.player, self.side, self.result)
        return all(want in (None, fact) for want, fact in zip(wanted, facts, strict=True))


@dataclass(frozen=True)
class _Chat:
    messages: list[Message]
    """A system message, then a question and a reply for each of `steps`."""
    steps: tuple[int, ...] = ()
    thoughts: tuple[str, ...] = ()

    def first(self, turns: int) -> "_Chat":
        return _Chat(self.messages[: 1 + 2 * turns], self.steps[:turns], self.thoughts[:turns])

    def reasoned(self) -> list[Message]:
        messages = list(self.messages)
        for at, thought in zip(count(2, 2), self.thoughts):
            if thought:
                content = f"<think>\n{thought}\n</think>\n\n{messages[at]['content']}"
                messages[at] = Message(role="assistant", content=content)
        return messages

    def up_to(self, step: int) -> "_Chat":
        return self.first(self.steps.index(step) + 1)


def sft(journal: Journal, filters: Filters) -> Rows:
    for played, seat, calls in _seats(journal, filters):
        # A fork (a match played again from one decision) is left out, because it would repeat the
        # earlier turns of the original match.
        if played.fixture.tags.fork:
            continue
        losses = {step: move.loss for step, move in _graded(journal, played, seat).items()}
        assert played.outcome is not None
        about = _about(played, seat) | {"reward": played.outcome.scores[seat]}
        for chat in _chats(calls):
            if filters.per_turn:
                yield from (row | about for row in _turns(chat, losses, filters))
                continue
            if filters.max_loss is not None:
                chat = _sound_start(chat, losses, filters.max_loss)
            if chat.steps:
                yield {"messages": chat.reasoned() if filters.reasoning else chat.messages} | about


def _turns(chat: _Chat, losses: Mapping[int, float], filters: Filters) -> Rows:
    """Yields a prompt and completion for each turn of a conversation.

    Earlier replies in the prompt have no reasoning, just as when the seat was asked.
    """
    replies = (chat.reasoned() if filters.reasoning else chat.messages)[2::2]
    for step, reply in zip(chat.steps, replies, strict=True):
        if filters.max_loss is None or losses.get(step, 2) <= filters.max_loss:
            yield {"prompt": chat.up_to(step).messages[:-1], "completion": [reply], "step": step}


def tokens_needed(row: Mapping[str, Any]) -> int:
    """Estimates the tokens in a row, with a quarter to spare because tokenizers differ."""
    parts = ("messages", "prompt", "completion", "chosen", "rejected")
    messages = [message for part in parts for message in row.get(part, ())]
    tokens = sum(1.25 * likely_tokens(message["content"]) + 8 for message in messages)
    return math.ceil(tokens / 256) * 256


def _graded(journal: Journal, played: Played, seat: int) -> dict[int, GradedDecision]:
    found = graded_decisions(journal, played.fixture.id)
    return {move.step: move for move in found if move.seat == seat}


def _sound_start(chat: _Chat, losses: Mapping[int, float], most: float) -> _Chat:
    """Cuts a conversation before its first move that has no grade or lost more than `most`.

    Later good moves are dropped too, because a conversation cannot skip a turn.
    """
    return chat.first(len(list(takewhile(lambda step: losses.get(step, 2) <= most, chat.steps))))


def preferences(journal: Journal, filters: Filters) -> Rows:
    """Yields pairs of a better and a worse reply to the same prompt.

    The pairs have two sources. A move that was graded as a clear mistake is paired with the best
    move. Where a match was played again several times from one decision (forks), the best reply to
    that decision is paired with the worst.
    """
    forks: defaultdict[tuple[str, int, int, str], list[Played]] = defaultdict(list)
    for played, seat, calls in _seats(journal, replace(filters, result=None)):
        if fork := played.fixture.tags.fork:
            # The filter on results looks at the original match, not at its replays (forks). Keeping
            # only the forks that won, say, would bias the mean score of each reply.
            parent, player = journal.match(fork.parent), played.fixture.players[seat]
            by_result = Filters(result=filters.result)
            if seat == fork.seat and (not filters.result or by_result.admit(parent, seat)):
                forks[fork.parent, fork.step, seat, player].append(played)
        elif filters.admit(played, seat):
            yield from _from_grades(journal, played, seat, calls)
    if forks:
        recall_plugins(journal.settings()[-1])
    left_out = Counter[str]()
    for (parent_id, step, seat, _), group in forks.items():
        for pair in _from_forks(journal, journal.match(parent_id).fixture, step, seat, group):
            if filters.hindsight or not rewards_hindsight(find(pair["game"])):
                yield pair
            else:
                left_out[pair["game"]] += 1
    for game, pairs in left_out.items():
        _log.warning(
            f"Left out {pairs} {'pair' if pairs == 1 else 'pairs'} from forks of {game}. A fork "
            "keeps the hidden cards and later draws, so its score can reward a guess that the "
            "seat had no grounds for. --hindsight keeps such pairs."
        )


def rewards_hindsight(game: Game[Any, Any]) -> bool:
    """Returns whether ranking this game's forks may reward a lucky guess about hidden cards.

    A fork is a match played again from one decision. In a game with secrets and no grader, forks
    can be ranked only by their final scores, which depend on cards that the seat could not see.
    """
    return not (game.perfect_information or game.grader)


def _from_grades(
    journal: Journal, played: Played, seat: int, calls: Sequence[tuple[int, Call]]
) -> Rows:
    graded = _graded(journal, played, seat)
    for chat in _chats(calls) if graded else ():
        for move in (graded[step] for step in chat.steps if step in graded):
            if move.clearly_worse:
                # Both replies are bare answers. Otherwise the pair would teach brevity rather than
                # good play.
                replies = (f"Answer: {move.best_move}", f"Answer: {move.move}")
                yield _pair(chat.up_to(move.step), *replies, played, seat, "grade", move.loss)


def _from_forks(
    journal: Journal, parent: Fixture, step: int, seat: int, group: Sequence[Played]
) -> Rows:
    """Yields a pair of one player's best and worst replies to a decision, unless they tie.

    `group` holds the forks: matches in which the player replayed `parent` from that decision.
    """
    scores, chats = defaultdict(list), {}
    for played in group:
        fixture = played.fixture
        answer = next(a for a in journal.answers(fixture.id) if (a.step, a.seat) == (step, seat))
        calls = [(at, c) for at, s, c in journal.recall(fixture).calls if s == seat and at <= step]
        found = [chat for chat in _chats(calls) if step in chat.steps]
        if found and played.outcome:
            scores[answer.action].append(played.outcome.scores[seat])
            chats[answer.action] = found[0]
    means, least = {action: fmean(own) for action, own in scores.items()}, 0.0
    game = find(parent.game)
    if game.grader and not game.perfect_information:
        # Forks keep the hidden cards, so their scores would reward knowing what the seat could not.
        values = values_for_forks(journal, parent, step, seat)
        means, least = {action: values[action] for action in means if action in values}, CLEAR_LOSS
    ranked = sorted(means, key=lambda action: means[action])
    if ranked and (margin := means[ranked[-1]] - means[ranked[0]]) and margin >= least:
        best, worst = (chats[ranked[at]] for at in (-1, 0))
        replies = (best.messages[-1]["content"], worst.messages[-1]["content"])
        yield _pair(best, *replies, group[0], seat, "fork", margin)


def _pair(
    chat: _Chat, chosen: str, rejected: str, played: Played, seat: int, source: str, margin: float
) -> dict[str, Any]:
    return {
        "prompt": chat.messages[:-1],
        "chosen": [Message(role="assistant", content=chosen)],
        "rejected": [Message(role="assistant", content=rejected)],
        **_about(played, seat),
        "source": source,
        "margin": float(margin),
    }


def _about(played: Played, seat: int) -> dict[str, Any]:
    fixture = played.fixture
    return {
        "game": fixture.game,
        "player": fixture.players[seat],
        "match": fixture.id,
        "seat": seat,
    }


def _seats(
    journal: Journal, filters: Filters
) -> Iterator[tuple[Played, int, list[tuple[int, Call]]]]:
    for played in journal.matches(filters.game):
        for seat, rows in groupby(journal.calls(played.fixture.id), lambda row: row[1]):
            calls = [(step, call) for step, _, call in rows]
            spoken_to = any(m["role"] == "system" for _, call in calls for m in call.messages)
            if filters.admit(played, seat) and (spoken_to or played.fixture.tags.fork):
                yield played, seat, calls


def _chats(calls: Sequence[tuple[int, Call]]) -> Iterator[_Chat]:
    """Rebuilds a seat's conversations as if no question had needed a retry.

    Each question appears as it was first asked, followed by the reply that was finally accepted.
    """
    moves = [(step, c) for step, c in calls if c.purpose == "move" and c.verdict in REPLIES]
    chat, unanswered = None, ""
    for _, same in groupby(moves, lambda move: move[1].topic):
        tries = list(same)
        (step, first), last = tries[0], tries[-1][1]
        if first.follows is None:
            if chat and chat.steps:
                yield chat
            chat, unanswered = _Chat(list(first.messages[:-1])), ""
        if chat is None or not chat.messages:
            continue
        asked = first.messages[-1]["content"].removeprefix(prompts.OVERRULED).strip()
        if last.verdict == "ok":
            user = Message(role="user", content=prompts.paragraphs(unanswered, asked))
            reply = Message(role="assistant", content=last.text)
            thoughts, unanswered = (*chat.thoughts, last.reasoning), ""
            chat = _Chat([*chat.messages, user, reply], (*chat.steps, step), thoughts)
        elif any(call.verdict in KEPT for _, call in tries):
            # The model gave no usable answer, so this question is dropped. The game events in its
            # prompt were never sent again, so they are added to the next question.
            unanswered = prompts.paragraphs(unanswered, asked.rpartition("\n\n")[0])
    if chat and chat.steps:
        yield chat
