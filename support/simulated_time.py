"""Tables with people and slow models, on a clock that jumps whenever everything is waiting."""

import asyncio
import re
from dataclasses import dataclass, replace

from support.clock import FakeClock

from kibitz.live import chat, nights, play
from kibitz.players.human import HumanPlayer
from kibitz.providers.settings import ModelSettings
from kibitz.providers.wires.base import Completion


def in_simulated_time(work, monkeypatch):
    clock = FakeClock()
    clock.replace_time(monkeypatch, chat, nights, play)
    return clock.run(work)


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
            await bill.store(call)
        return call


def prompt_person():
    """Takes the first option at once."""

    def asked():
        if waiting := person.waiting:
            waiting.answer((waiting.decision.options or [""])[0])

    person = HumanPlayer(asked)
    return person
