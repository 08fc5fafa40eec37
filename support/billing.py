"""Bills the fake provider's calls as Anthropic, OpenAI and Google document, caching included."""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

from support.fake_provider import FakeProvider, completion, usual


class Listed(NamedTuple):
    provider: str
    input: float
    output: float
    shortest_cached: int


# Dollars per million tokens, from the providers' price lists of 2026.
MODELS = {
    "claude-opus-4-6": Listed("anthropic", 5, 25, 4096),
    "claude-sonnet-4-6": Listed("anthropic", 3, 15, 1024),
    "gpt-5.5": Listed("openai", 5, 30, 1024),
    "gpt-5-mini": Listed("openai", 0.25, 2, 1024),
    "gemini-2.5-flash": Listed("google", 0.3, 2.5, 2048),
}
BATCH_HITS = 0.64
"""Anthropic says that 30% to 98% of a batch's requests find their cache."""
_STEP = 128


class Billing:
    """Replies have `reply_tokens` on average, nearly all of it reasoning.

    `spread` is the standard deviation of the logarithm of their length. A later prompt is billed
    for an earlier reply's reasoning if that was handed back. `policy` chooses the answer.
    """

    def __init__(self, reply_tokens, spread=0.0, policy=usual):
        self.reply_tokens, self.spread, self.policy = reply_tokens, spread, policy
        self.dollars = defaultdict(Counter)
        """By model, and by what they bought."""
        self._cached, self._rng = set(), random.Random(0)

    @property
    def total(self):
        return sum(bought.total() for bought in self.dollars.values())

    def players(self, fake: FakeProvider, names=MODELS, **settings):
        fake.respond, fake.streams, fake.batches.polls = self.respond, False, 0
        return {
            name: {"model": f"{MODELS[name].provider}/{name}", "base_url": fake.url} | settings
            for name in names
        }

    def _prefixes(self, seen):
        """(tokens, identity, whether to store it) for each place at which a cache could end."""
        tokens, identity = 0, hash(seen.body["model"])
        system = [{"role": "system", "content": seen.body["system"]}] if seen.anthropic else []
        messages = system + seen.body["messages"]
        for message in messages:
            content = message["content"]
            blocks = [{"text": content}] if isinstance(content, str) else content
            if message.keys() - {"role", "content"} or any("text" not in b for b in blocks):
                tokens += self.reply_tokens
            for block in (block for block in blocks if "text" in block):
                text, said = block["text"], message["role"] == "assistant"
                step = len(text) + 1 if seen.anthropic or said else 4 * _STEP
                for at in range(0, len(text), step):
                    tokens += len(text[at : at + step]) // 4
                    identity = hash((identity, text[at : at + step]))
                    last = message is messages[-1] and "cache_control" in seen.body
                    yield tokens, identity, last or "cache_control" in block or not seen.anthropic

    def respond(self, seen):
        listed, prefixes = MODELS[seen.body["model"]], list(self._prefixes(seen))
        prompt = prefixes[-1][0]
        wanted = self.reply_tokens * self._rng.lognormvariate(-(self.spread**2) / 2, self.spread)
        output = min(round(wanted), seen.cap)
        prefixes = [each for each in prefixes if each[0] >= listed.shortest_cached]
        lucky = not seen.batched or self._rng.random() < BATCH_HITS
        read = max((at for at, own, _ in prefixes if lucky and own in self._cached), default=0)
        self._cached.update(own for _, own, stored in prefixes if stored)
        marked = max((at for at, _, stored in prefixes if stored and seen.anthropic), default=0)
        written, flex = max(0, marked - read), seen.body.get("service_tier") == "flex"
        share = (0.5 if seen.batched or flex else 1) / 1e6
        self.dollars[seen.body["model"]].update(
            output=share * listed.output * output,
            fresh=share * listed.input * (prompt - read - written),
            read=share * listed.input * 0.1 * read,
            written=share * listed.input * (2 if seen.batched else 1.25) * written,
        )
        if seen.anthropic:
            usage = {"input_tokens": prompt - read - written, "output_tokens": output}
            usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        else:
            usage = {"prompt_tokens": prompt, "completion_tokens": output}
            usage["prompt_tokens_details"] = {"cached_tokens": read}
        text = self.policy(seen).replace(
            "I have a hunch", "I have been listening, and I have a hunch. " * 7
        )
        if "Write new notes" in seen.last:
            text = f"{seen.number(10**9)}. " + "I trust few of them. " * 60
        text, finish = ("", "length") if wanted > seen.cap else (text, "stop")
        tier = "flex" if flex else "default"
        return completion(seen, text, finish, usage=usage, thought="Hmm.", service_tier=tier)
