"""Tables with people and slow models, on a clock that jumps whenever everything is waiting."""

import asyncio
import re
from dataclasses import dataclass, replace
from selectors import DefaultSelector

from kibitz.live import chat, nights
from kibitz.players.human import HumanPlayer
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion
from kibitz.runner import match_loop


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        loop, self.now, self.in_threads = self, 0.0, 0

        class Jumping(DefaultSelector):
            def select(self, timeout=None):
                if loop.in_threads or not timeout:
                    return super().select(timeout)
                loop.now += timeout
                assert loop.now < 100_000, "the table has stalled"
                return super().select(0)

        super().__init__(Jumping())

    def time(self):
        return self.now

    def run_in_executor(self, *args):
        def done(_):
            self.in_threads -= 1

        self.in_threads += 1
        future = super().run_in_executor(*args)
        future.add_done_callback(done)
        return future


def in_simulated_time(work, monkeypatch):
    with asyncio.Runner(loop_factory=_Loop) as runner:
        for module in (chat, match_loop, nights):
            monkeypatch.setattr(module, "monotonic", runner.get_loop().time)
        return runner.run(work)


@dataclass
class Asked:
    at: float
    seat: int
    topic: str
    text: str


class StandIn:
    """In place of a provider's client. It takes the first option, and says `speech`."""

    def __init__(self, name, seconds, speech=lambda asked: "Indeed.", dollars=0.0):
        self.settings = ModelSettings(model=f"openai-compatible/{name}")
        self.seconds, self.speech, self.dollars, self.asked = seconds, speech, dollars, []

    async def call(self, request, context, topic, judge):
        text = "\n".join(message["content"] for message in request.messages)
        asked = Asked(asyncio.get_running_loop().time(), context.seat, topic, text)
        async with context.spending(self.dollars, self.dollars) as bill:
            self.asked.append(asked)
            await asyncio.sleep(seconds := self.seconds())
            first = re.search(r"^Options: (.*?)(?: \||$)", request.messages[-1]["content"], re.M)
            reply = f"Answer: {first[1]}" if first else f'Answer: "{self.speech(asked)}"'
            call = judge(Completion("complete", reply))
            call = replace(call, latency=seconds, cost=self.dollars)
            await bill.settle(call)
        return call


def prompt_person():
    """Takes the first option at once."""

    def asked():
        if waiting := person.waiting:
            waiting.answer((waiting.decision.options or [""])[0])

    person = HumanPlayer(asked)
    return person
