"""Whatever a model, provider, agent or engine sends, nothing crashes and no other move is read."""

import asyncio
import json
import re
from collections import deque
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from support.fake_provider import Seen, completion

from kibitz import BadReply, Decision, Match
from kibitz.core import Chance
from kibitz.core.reading import MAX_SPEECH, is_raw, needs_reading
from kibitz.games import catalogue
from kibitz.kit.board import Moved
from kibitz.players.engine_protocols import PROTOCOLS, EngineFault
from kibitz.players.remote import read_answer
from kibitz.providers import prices, wires
from kibitz.providers.faults import Fault, classify
from kibitz.providers.settings import ModelSettings

SPEECH = Decision(0, "speech", "", None)
thorough = settings(max_examples=300)


@cache
def decisions(game):
    """One of each kind and number of options, from random play."""
    found = {}
    for seed in map(str, range(3)):
        match, chance = Match(game, seed), Chance(seed, "fuzz")
        while match.pending and match.step < 80:
            seat, asked = next(iter(match.pending.items()))
            if not asked.composed:  # Those have readers of their own, which their games test.
                found[asked.kind, len(asked.options or ())] = asked
            match.submit(seat, chance.pick(asked.options or ["Hello."]))
    return [asked for asked in found.values() if len(asked.options or ()) > 1]


def read(decision, reply):
    with suppress(BadReply):
        return decision.read(reply)
    return None


def joined(*pieces, size=8):
    return st.lists(st.one_of(*pieces), max_size=size).map("".join)


GAMES = st.sampled_from(list(catalogue())).filter(decisions)
CHOICES = GAMES.flatmap(lambda game: st.sampled_from(decisions(game)))
MARKERS = st.sampled_from(["Answer:", "answer: ", "**Answer:** ", "Final Answer:\n", '"answer": '])
MARKS = st.sampled_from([*"*_`\"'()[]{}<>.,;:!?#$ \n\t\u201c\u2014", "**", "```", "\\boxed{"])
TAGS = st.sampled_from(["<think>", "</think>", "[THINK]", "[/THINK]", "</reasoning>"])
NOISE = st.text(st.characters(exclude_categories=()), max_size=6)


@thorough
@given(CHOICES, st.data())
def test_a_decorated_answer_is_read_as_itself_whatever_came_before(decision, data):
    options = st.sampled_from(decision.options)
    meant = data.draw(options)
    written = data.draw(st.sampled_from([meant, *decision.spellings(meant)]))
    case = data.draw(st.sampled_from([str, str.upper, str.lower, str.title]))
    prose, marker = data.draw(joined(options, MARKERS, MARKS, NOISE)), data.draw(MARKERS)
    left, right = data.draw(joined(MARKS, size=3)), data.draw(joined(MARKS, size=3))
    found = read(decision, f"{prose}\n{marker}{left}{case(written)}{right}")
    # Two options may share a short form. An earlier answer, or a question mark, casts doubt.
    doubt = written != meant or "answer" in prose.lower() or "?" in left + right
    doubt |= left.startswith(tuple("\"'`\u201d\u2019"))  # It may only be quoting the marker.
    assert found == meant or (found is None and doubt)


@thorough
@given(CHOICES, st.data())
def test_two_answers_or_a_denied_one_are_no_answer(decision, data):
    pair = st.lists(st.sampled_from(decision.options), min_size=2, max_size=2, unique=True)
    forms = ["{} or {}", "{} / {}", "{} | {}", "not {}", "~~{}~~", "{}, no, {}", "never {}"]
    answer = data.draw(st.sampled_from(forms)).format(*data.draw(pair))
    # In Coup, "not challenge" is a plain way to pass.
    meant = "pass" if answer == "not challenge" else None
    assert read(decision, f"Answer: {answer}") in (None, meant)


@thorough
@given(st.sampled_from(["gomoku_19x19", "hex_7x7", "othello_8x8", "connect_four"]), st.data())
def test_a_square_is_played_only_if_its_own_coordinates_were_written(game, data):
    decision = data.draw(st.sampled_from(decisions(game)))
    gaps = st.sampled_from(["", " ", ",", ", ", "-", "."])
    first = st.sampled_from("abcdefghi") | st.integers(0, 22).map("{},".format)
    answer = data.draw(first) + data.draw(gaps) + str(data.draw(st.integers(0, 22)))
    found = read(decision, f"Answer: {answer}")
    parts = re.compile(r"[a-z]|\d+").findall
    assert found is None or parts(found.lower()) == parts(answer)


@thorough
@given(CHOICES, st.data())
def test_any_reply_is_an_option_or_a_bad_reply(decision, data):
    reply = data.draw(joined(st.sampled_from(decision.options), MARKERS, MARKS, TAGS, NOISE))
    assert read(decision, reply) in (None, *decision.options)


@thorough
@given(*[joined(MARKERS, MARKS, TAGS, NOISE)] * 3)
def test_nothing_before_the_last_marker_is_spoken(before, between, after):
    assume(not re.search(r"</think>|\[/THINK\]|</reasoning>", after))  # It would be a draft.
    speech = read(SPEECH, f"{before}SECRET{between}\nAnswer: Hello{after}")
    assert speech is None or ("SECRET" not in speech and speech in f"Hello{after}")


LEAVES = st.sampled_from([None, True, -1, 1.5, 2**70, float("nan"), "", "stop", "\ud800", "429"])
VALUES = st.recursive(
    LEAVES | NOISE,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "code", "metadata", "text"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def mutated(data, value):
    """With one part, at any depth, replaced by anything."""
    if not value or not isinstance(value, dict | list) or not data.draw(st.integers(0, 5)):
        return data.draw(VALUES)
    at = data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    changed = value.copy()
    changed[at] = mutated(data, value[at])
    return changed


@thorough
@given(
    st.sampled_from([wires.CHAT_COMPLETIONS, wires.MESSAGES, wires.RESPONSES, wires.OLLAMA]),
    st.data(),
)
def test_a_providers_body_is_its_text_or_a_fault(wire, data):
    seen = Seen(wire.path, {}, {"model": "m", "system": "", "messages": []})
    usage = {"cost": 0.1, "prompt_tokens_details": {"cached_tokens": 1}, "total_tokens": 9}
    body = mutated(data, completion(seen, "Answer: tax", usage=usage, error=None))
    with suppress(Fault, ValidationError):
        reply = wire.parse(body)
        assert set(json.dumps(reply.text.replace("\n", ""))) <= set(json.dumps(body))
        assert "Answer" not in reply.text or reply.text == "Answer: tax"
        assert not body.get("error") and (reply.cost or 0) >= 0
        if reply.usage:
            assert prices.cost_of(ModelSettings(model="openai/gpt-4o"), reply.usage) >= 0


@thorough
@given(st.sampled_from([200, 400, 402, 429, 500]), st.data())
def test_any_error_is_some_fault(status, data):
    error = {"code": 1, "type": "x", "message": "no", "metadata": {"error_type": "x", "raw": "x"}}
    dates = st.from_regex(
        r"Mon, [0-9]{2} Jan [0-9]{1,20} 00:00:00( GMT| -[0-9]{4,20})?", fullmatch=True
    )
    wait = data.draw(dates | NOISE | st.floats().map(str))
    fault = classify(status, mutated(data, {"error": error}), {"retry-after": wait})
    assert fault.wait is None or 0 <= fault.wait < float("inf")


@thorough
@given(CHOICES | st.just(SPEECH), st.data())
def test_an_agent_plays_only_the_exact_action_that_it_names(decision, data):
    options = st.sampled_from(decision.options or ["Hello.", "x" * (MAX_SPEECH + 1)])
    action = data.draw(options | joined(options, MARKS, NOISE, size=2) | VALUES)
    whole = json.dumps({"note": data.draw(options), "action": action}).encode()
    verdict, text = read_answer(whole, decision)
    if isinstance(action, str) and (is_raw(action) or needs_reading(action)):
        assert verdict != "ok" or text == decision.read_given(
            action.encode(errors="replace").decode()
        )
    elif decision.options:
        assert (verdict == "ok") == (action in decision.options)
        assert verdict != "ok" or text == action
    else:
        assert (verdict == "ok") == (isinstance(action, str) and len(action) <= MAX_SPEECH)
    text.encode()  # Or the journal could not store it.
    cut = data.draw(st.integers(0, len(whole) - 1))
    assert read_answer(whole[:cut], decision)[0] == "unreadable"
    assert read_answer(data.draw(st.binary()), decision)[0] == "unreadable"


def test_an_agents_deep_or_huge_json_is_unreadable():
    for content in (b"[" * 60_000, b'{"action": ' + b"9" * 60_000 + b"}"):
        assert read_answer(content, SPEECH)[0] == "unreadable"


class Script:
    """An engine that prints these lines, whatever it is asked."""

    greeted, deadline = False, 60

    def __init__(self, lines):
        self.lines = deque(lines)

    async def send(self, line):
        pass

    async def receive(self):
        if not self.lines:
            raise EngineFault("it stopped")
        return self.lines.popleft().strip()


def engine_move(protocol, lines):
    game, played = {"gtp": ("hex_7x7", "a1"), "gomocup": ("gomoku_19x19", "1,1")}.get(
        protocol, ("connect_four", "C1")
    )
    with suppress(EngineFault):
        return asyncio.run(PROTOCOLS[protocol].move(Script(lines), game, [Moved(0, played)], 1))
    return None


TRANSCRIPTS = {
    "gtp": (["=", "", "=", "", "=", "", "= D3", ""], "d3", ["banner d4", "# e5", "D4"]),
    "gomocup": (["OK", "4,11"], "5,12", ["MESSAGE 3,3", "DEBUG 9,9", "message OK", ""]),
    "pons": (["1 -2 0 -1000 1 5 -3 2"], "C5", []),
}


@pytest.mark.parametrize("protocol", TRANSCRIPTS)
@given(st.data())
def test_an_engines_chatter_changes_no_move_and_its_nonsense_makes_none(protocol, data):
    lines, move, chatter = TRANSCRIPTS[protocol]
    chatty = list(lines)
    for line in data.draw(st.lists(st.sampled_from(chatter), max_size=6)) if chatter else ():
        chatty.insert(data.draw(st.integers(0, len(chatty) - 1)), line)
    assert engine_move(protocol, chatty) == move

    broken, at = list(lines), data.draw(st.integers(0, len(lines) - 1))
    junk = data.draw(joined(NOISE, st.sampled_from(["?", "=", "ERROR", "UNKNOWN"]), size=3))
    forms = [[], [junk], [junk, lines[at]], [f"ERROR {lines[at]}"], [f"{lines[at]} x{junk}"]]
    broken[at : at + 1] = data.draw(st.sampled_from(forms))
    found = engine_move(protocol, broken)
    # Anything else has to be off the board, which pauses the run.
    assert found in (move, None) or not re.fullmatch(r"[a-g][1-7]|\d+,\d+|C\d", found)
