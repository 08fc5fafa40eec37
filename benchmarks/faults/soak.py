"""Plays every game against a failing fake provider: `soak.py [faults|replies|money]`.

docs/evidence.md says what the three soaks check.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from aiohttp import web

from support.fake_provider import FakeProvider, completion, fails, usual
from support.provider_faults import ANTHROPIC, PAUSING, SILENCES, SPOILED, TEMPORARY, UNHEARD

from kibitz.core.players import MODEL_ERRORS, REPLIES
from kibitz.games import catalogue
from kibitz.journal.batches import outstanding
from kibitz.journal.reader import Journal
from kibitz.journal.set_aside import set_aside_matches
from kibitz.players.prompts import REFUSED
from kibitz.runner.verify import verify

SHARE = 0.2
PRICE = {"input": 5, "output": 25}
REPLY_TOKENS, CAP = 3_000, 4_000
IN_FLIGHT = 8
MODELS = {
    "router": {"model": "openrouter/vendor/router"},
    "claude": {"model": "anthropic/claude"},
    "scribe": {"model": "openai-compatible/scribe", "memory": "summary", "defence": True},
}
# Small tables and short games: a fault meets a call, however long its match.
SHORT = {
    "avalon": {"speeches": 0},
    "catan": {"seats": 3, "max_turns": 3, "offers": 1},
    "coup": {"seats": 3, "max_turns": 6},
    "onuw": {"seats": 3, "rounds": 1},
    "mafia": {"seats": 4, "mafia": 1},
    "werewolf": {"seats": 5, "wolves": 1},
    "gang": {"seats": 2, "rounds": 4},
}
TALKATIVE = ("avalon", "mafia", "werewolf", "gang")
PAUSED = 3
LIMIT = 30
"""The requests that Claude is served in each second."""


@dataclass(frozen=True)
class Size:
    matches: int
    """Of each game, or a third as many of the talkative ones."""
    pauses: int
    """How many faults pause play. In the soak of money, one in so many questions loops."""
    kills: int = 0
    timeout: float = 1
    games: tuple[str, ...] = tuple(catalogue())


class Bench:
    """One experiment, played by the real command in processes of its own."""

    def __init__(self, folder, fake, size, models=MODELS):
        self.folder, self.fake, self.size, self.process = folder, fake, size, None
        self.models = models

    def start(self, out, *flags, timeout=None):
        games, size = self.size.games, self.size
        lines = [f"games = {json.dumps(games)}", 'seed = "soak"', "concurrency = 48"]
        for game in games:
            lines.append(
                f"matches.{game} = {max(1, size.matches // (1 + 2 * (game in TALKATIVE)))}"
            )
            options = SHORT.get(game, {"plies": 10})
            lines += [f"options.{game}.{key} = {value}" for key, value in options.items()]
        lines.append('players.bot = "bot/random"')
        for name, model in self.models.items():
            limits = {"max_tokens": CAP, "max_in_flight": IN_FLIGHT, "patience": 1}
            limits["score_unusable"] = True
            limits |= {"timeout": timeout or size.timeout, "base_url": f"{self.fake.url}/{name}"}
            prices = {f"price.{key}": value for key, value in PRICE.items()}
            settings = (limits | prices | model).items()
            lines += [f"players.{name}.{key} = {json.dumps(value)}" for key, value in settings]
        (self.folder / "soak.toml").write_text("\n".join(lines), encoding="utf-8")
        self._launch(out, "run", "soak.toml", "--out", out, *flags)

    def resume(self, out, *flags):
        self._launch(out, "resume", out, *flags)

    def _launch(self, out, *words):
        env = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
        env["XDG_STATE_HOME"] = str(self.folder / f"{out}-state")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "kibitz", *map(str, words)],
            cwd=self.folder,
            env=env | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def end(self, expecting=lambda: False):
        """The exit status, and what was said. `expecting` tells whether a kill is due."""
        _, said = self.process.communicate()
        status = self.process.returncode
        if "Traceback" in said or (status not in (0, PAUSED) and not expecting()):
            raise RuntimeError(f"kibitz ended with {status}:\n{said}")
        while self.fake.in_flight:
            time.sleep(0.01)
        return status, said

    def billed(self, only=None):
        """Dollars, by the fake's own count. A senseless count is billed at the output cap."""
        return 1e-6 * sum(
            usage.get("prompt_tokens", usage.get("input_tokens")) * PRICE["input"]
            + min(CAP, usage.get("completion_tokens", usage.get("output_tokens"))) * PRICE["output"]
            for model, usage in self.fake.billed
            if only in (None, model)
        )


def suits(model, seen):
    return (model == ANTHROPIC) == seen.anthropic


def sloppy(seen):
    """The usual reply, or now and then a bad one. Either depends only on the prompt."""
    text = {0: "Hmm.", 1: "Answer: pineapple"}.get(seen.number(23))
    count = "output_tokens" if seen.anthropic else "completion_tokens"
    return completion(seen, text, usage={count: REPLY_TOKENS})


def record(folder):
    """By match: all that was played, said, sent to a model and replied."""
    with Journal(folder) as journal:
        return {
            (match := played.fixture.id): (
                played,
                journal.answers(match),
                journal.events(match),
                [
                    (step, seat, call.topic, call.messages, call.text, call.verdict, call.cost)
                    for step, seat, call in journal.calls(match)
                    if call.verdict in REPLIES
                ],
            )
            for played in journal.matches()
        }


def stored_calls(folder):
    with Journal(folder) as journal:
        for played in journal.matches():
            yield from (call for _, _, call in journal.calls(played.fixture.id))


def accounted(folder):
    with Journal(folder) as journal:
        known = sum(spend.dollars for spend in journal.spending()) + journal.settled().total()
        return known + sum(each.dollars for each in (*journal.holds(), *outstanding(journal)))


class Storm:
    """Limits one model's rate, fails a fifth of the requests, and sets off pauses and kills."""

    def __init__(self, bench, replies_needed):
        self.bench, self.chance, size = bench, random.Random("storm"), bench.size
        self.met, self.replies = Counter(), 0
        stops = self.chance.sample(list(PAUSING), size.pauses) + ["kill"] * size.kills
        marks = self.chance.sample(range(replies_needed * 9 // 10), len(stops))
        self.stops = sorted(zip(marks, stops, strict=True), reverse=True)
        self.killing, self.kills = None, 0
        self.began = self.first_request = None
        self.by_second = Counter()

    def __call__(self, seen):
        self.first_request = self.first_request or seen.at
        self.by_second[int(seen.at)] += seen.anthropic
        if seen.anthropic and self.by_second[int(seen.at)] > LIMIT:
            self.met["a steady limit"] += 1
            return fails(429, headers={"retry-after-ms": str(1000 - seen.at % 1 * 1000)})(seen)
        mark, stop = self.stops[-1] if self.stops else (None, None)
        if stop and self.replies >= mark and not self.killing:
            if stop == "kill":
                self.kill_in(self.chance.uniform(0, 0.05))
            elif suits(PAUSING[stop][0], seen):
                self.met[self.stops.pop()[1]] += 1
                return PAUSING[stop][1](seen)
        if self.chance.random() < SHARE:
            name = self.chance.choice([n for n, (m, _) in TEMPORARY.items() if suits(m, seen)])
            self.met[name] += 1
            fault = TEMPORARY[name][1]
            return fault(seen) if callable(fault) else fault
        self.replies += 1
        return sloppy(seen)

    def kill_in(self, seconds):
        self.killing = threading.Timer(seconds, self.bench.process.kill)
        self.killing.start()

    def sit(self, budget):
        """One process's time with the run. Returns what ended it."""
        self.bench.start("stormy", "--budget", budget)
        if (
            self.kills % 4 == 3
            and self.first_request
            and self.stops
            and self.stops[-1][1] == "kill"
        ):
            # This one is meant for a process that is still taking up the journal.
            self.kill_in(self.chance.uniform(0.5, 1) * (self.first_request - self.began))
        self.began, self.first_request = time.monotonic(), None
        status, said = self.bench.end(expecting=lambda: self.killing)
        if self.killing:
            self.killing.cancel()
            self.killing = None
        if status not in (0, PAUSED):
            self.stops.pop()
            self.kills += 1
            if self.kills % 2:  # As if only the main file had been copied from a dead machine.
                for log in (self.bench.folder / "stormy").glob("journal.sqlite-*"):
                    log.unlink()
            return "kill"
        return "done" if not status else "budget" if "Raise --budget" in said else "pause"


def faults(folder, size):
    """Faults that leave no mark on play. Returns the figures, and what went wrong."""
    with FakeProvider(keep=False) as fake:
        bench, problems, ends = Bench(folder, fake, size), [], Counter()
        fake.respond = sloppy
        bench.start("calm", timeout=600)
        bench.end()
        needed, cost = fake.count, bench.billed()
        fake.count, fake.billed, budget = 0, [], cost / 2
        storm = fake.respond = Storm(bench, needed)
        while not ends["done"]:
            ends[end := storm.sit(budget)] += 1
            # Reading a killed run would repair it, and that is for the next process to do.
            counted = budget if end == "kill" else accounted(folder / "stormy")
            if not bench.billed() - 1e-9 <= counted <= budget:
                problems.append(f"billed ${bench.billed()}, counted ${counted}, budget ${budget}")
            budget += cost * (end == "budget")
            if ends.total() > 50 + size.kills + size.pauses:
                raise RuntimeError(f"The run does not end: {ends}")
    calm, stormy = record(folder / "calm"), record(folder / "stormy")
    problems += [f"{m} differs" for m in calm | stormy if calm.get(m) != stormy.get(m)]
    problems += [f"{m} is unfinished" for m, (played, *_) in stormy.items() if not played.outcome]
    problems += verify(folder / "stormy").problems
    problems += [f"{stop} was never met" for _, stop in storm.stops]
    # A busy machine can miss a deadline by itself, and that reply is lost too.
    silences = sum(storm.met[n] for n, (_, fault) in TEMPORARY.items() if fault in SILENCES)
    late = sum("no reply in" in call.problem for call in stored_calls(folder / "stormy")) - silences
    lost = storm.replies - needed
    if lost > ends["kill"] * IN_FLIGHT * len(MODELS) + max(0, late):
        problems.append(f"{lost} replies were bought twice, which is more than were in flight")
    figures = {
        "matches": len(stormy),
        "games": len({played.fixture.game for played, *_ in stormy.values()}),
        "requests": fake.count,
        "faults": storm.met.total(),
        "kinds of fault": len(storm.met),
        "kills": ends["kill"],
        "other stops": ends["pause"],
        "stops at the budget": ends["budget"],
        "replies needed": needed,
        "replies bought twice": lost,
        "dollars without faults": round(cost, 2),
        "dollars billed": round(bench.billed(), 2),
        "dollars counted": round(counted, 2),
        "last budget": round(budget, 2),
    }
    return figures, problems


class Spoiler:
    """Spoils a fifth of the replies, and overflows now and then."""

    def __init__(self, overflows, every):
        self.chance, self.overflows, self.every = random.Random("spoiler"), overflows, every
        self.sent, self.echoes = Counter(), 0

    def __call__(self, seen):
        self.echoes += UNHEARD.removeprefix("Answer: ") in seen.text
        verdict, count = "ok", self.sent.total() + 1
        if count % self.every == 0 and count <= self.every * self.overflows:
            verdict = "overflow"
        elif REFUSED in seen.last and not seen.anthropic:  # Or four in a row would be too rare.
            verdict = "refusal"
        elif self.chance.random() < SHARE:
            verdict = self.chance.choice(["empty", "cut_off", "blocked"])
        self.sent[seen.body["model"].removeprefix("vendor/"), verdict] += 1
        if verdict == "ok":
            return usual(seen)
        return self.chance.choice([f for model, f in SPOILED[verdict] if suits(model, seen)])(seen)


def replies(folder, size):
    """Faults that change the conversation. Returns the figures, and what went wrong."""
    with FakeProvider(keep=False) as fake:
        bench, stops = Bench(folder, fake, replace(size, timeout=600)), 0
        spoiler = fake.respond = Spoiler(size.pauses, every=3 * size.matches * len(size.games))
        bench.start("spoiled")
        while bench.end()[0]:
            bench.resume("spoiled", "--retry", "all")
            if (stops := stops + 1) > 50 + size.pauses:
                raise RuntimeError("The run does not end.")
    run, stored, problems = folder / "spoiled", Counter(), []
    with Journal(run) as journal:
        for spend in journal.spending():
            # The fake's usual reply can be illegal, such as a point that is taken.
            verdict = spend.verdict if spend.verdict in (*SPOILED, "fault") else "ok"
            stored[spend.player, verdict] += spend.calls
    if stored != spoiler.sent:
        problems.append(f"not stored: {spoiler.sent - stored}; never sent: {stored - spoiler.sent}")
    if spoiler.echoes:
        problems.append(f"{spoiler.echoes} prompts held the text of a spoiled reply")
    matches, overruled = record(run), 0
    for match, (played, answers, _, calls) in matches.items():
        if played.outcome is None:
            problems.append(f"{match} is unfinished")
        misplays = Counter(
            (step, seat)
            for step, seat, topic, _, _, verdict, _ in calls
            if topic.startswith("move") and verdict in (*MODEL_ERRORS, "blocked")
        )
        for answer in answers:
            overruled += answer.verdict != "ok"
            if (answer.verdict != "ok") != (misplays[answer.step, answer.seat] == 4):
                problems.append(f"{match}, step {answer.step}: a wrong {answer.verdict}")
    figures = {"matches": len(matches), "requests": fake.count, "stops": stops}
    figures |= {kind: sum(stored[name, kind] for name in MODELS) for kind in SPOILED}
    return figures | {"fallbacks and forfeits": overruled}, problems + verify(run).problems


class Drain:
    """The faults that take money and give nothing: questions that loop, and lost batches."""

    def __init__(self, fake, one_in):
        self.one_in, self.loops, self.creations, self.lost = one_in, Counter(), 0, 0
        fake.respond, fake.batches.polls = self, 0
        fake.batches.after, self.list_lags = self.after, True

    def __call__(self, seen):
        if seen.number(self.one_in) or not seen.messages[2:]:
            return sloppy(seen)
        self.loops[seen.body["model"], seen.text] += 1
        count = "output_tokens" if seen.anthropic else "completion_tokens"
        return completion(seen, "", "length", usage={count: seen.cap})

    def after(self, step):
        self.creations += step == "create"
        if step == "create" and self.creations % 25 == 3:
            self.lost += 1
            return web.Response(status=502)
        return web.json_response({"data": []}) if step == "list" and self.list_lags else None


def money(folder, size):
    """Starts with a budget that buys nothing, and raises it as advised until the study is done."""
    with FakeProvider(keep=False) as fake:
        batched = {"tier": "batch", "patience": 0.1, "base_url": fake.url}
        models = MODELS | {"claude": MODELS["claude"] | batched}
        bench, run = Bench(folder, fake, replace(size, timeout=600), models), folder / "drained"
        drain, problems, budget, stops = Drain(fake, size.pauses), [], 0.5, 0
        bench.start("drained", "--budget", budget)
        while advised := re.search(r"--budget to at least ([\d.]+\d)", bench.end()[1]):
            if not half_price_bill(bench) - 1e-9 <= accounted(run) <= budget:
                problems.append(f"billed ${half_price_bill(bench)}, counted ${accounted(run)}")
            budget, stops = max(float(advised[1]), 2 * budget), stops + 1
            bench.resume("drained", "--budget", budget)
        drain.list_lags = False
        bench.resume("drained", "--abandon", "all")
        if (ended := bench.end())[0]:
            problems.append(f"the run did not end: {ended[1]}")
    with Journal(run) as journal:
        aside, doubt = set_aside_matches(journal), sum(hold.dollars for hold in journal.holds())
        unfinished = {played.fixture.id for played in journal.matches() if not played.outcome}
        bought = {m: sum(c.verdict == "cut_off" for *_, c in journal.calls(m)) for m in aside}
        matches = sum(1 for _ in journal.matches())
    problems += [f"{match} is unfinished" for match in unfinished - aside.keys()]
    problems += [f"{m} paid for {count} loops" for m, count in bought.items() if count > 4 * 2]
    if doubt or abs(accounted(run) - half_price_bill(bench)) > 1e-6:
        problems.append(f"billed ${half_price_bill(bench)}, counted ${accounted(run)}")
    figures = {"matches": matches, "stops at the budget": stops, "lost batches": drain.lost}
    figures |= {"matches set aside": len(aside), "loops": drain.loops.total()}
    figures |= {"dollars billed": round(half_price_bill(bench), 2)}
    return figures, problems + verify(run).problems


def half_price_bill(bench):
    return bench.billed() - bench.billed("claude") / 2


FULL = {money: Size(18, pauses=200)}
FULL |= {faults: Size(100, pauses=len(PAUSING), kills=20), replies: Size(30, pauses=2)}

if __name__ == "__main__":
    failed = False
    for soak, size in FULL.items():
        if soak.__name__ in (sys.argv[1:] or [soak.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                figures, problems = soak(Path(scratch), size)
            print(f"{soak.__name__}:", ", ".join(f"{v:,} {k}" for k, v in figures.items()))
            print("\n".join(problems[:20]) or "Every check holds.", flush=True)
            failed |= bool(problems)
    sys.exit(failed)
