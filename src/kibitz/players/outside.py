"""Runs a third-party engine as a subprocess.

If the engine fails, the run pauses and no loss is scored.
"""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from kibitz.core import Decision, View
from kibitz.core.errors import Paused
from kibitz.core.players import Reply, SeatContext
from kibitz.kit.board import Moved
from kibitz.kit.bots import random_bot
from kibitz.players.engine_protocols import PROTOCOLS, RESIGN, EngineFault, Line

MAX_LINE = 65_536
_SECRET = re.compile(r"(?:^|_)(?:API)?(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL)S?(?:_|$)")


class _Process:
    def __init__(self, process: asyncio.subprocess.Process, deadline: float) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self.greeted, self.deadline = False, deadline

    async def send(self, line: str) -> None:
        self._input.write(line.encode() + b"\n")
        await self._input.drain()

    async def receive(self) -> str:
        try:
            line = await self._output.readline()
        except ValueError:
            raise EngineFault(f"it printed a line of more than {MAX_LINE:,} bytes") from None
        if not line:
            raise EngineFault("it stopped")
        return line.decode(errors="replace").strip()

    async def skip_unread(self) -> None:
        """Discards whatever the engine has printed so far, so that old output is not mistaken for
        the answer to the next question.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                # `read` also discards a line that has no newline yet.
                while await self._output.read(MAX_LINE):
                    pass

    async def end(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        self._input.close()
        # The wait is limited, because a child process of the engine may hold the pipes open.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.communicate(), 1)


class OutsideEngine:
    """A player that gets its moves from a pool of engine processes.

    Each question includes the whole position, so any of the processes can answer it.
    """

    def __init__(
        self,
        name: str,
        protocol: str,
        command: Sequence[str],
        timeout: float,
        secrets: Iterable[str] = (),
    ) -> None:
        """`secrets` names the environment variables that hold other players' keys.

        They are left out of the engine's environment.
        """
        self.protocol = PROTOCOLS[protocol]
        self._secrets = set(map(str.upper, secrets))
        self._name, self._command, self._timeout = name, command, timeout
        self._idle: list[_Process] = []
        self._cores = asyncio.Semaphore(os.cpu_count() or 1)

    async def decide(self, view: View[Any], decision: Decision, context: SeatContext) -> Reply:
        if decision.options is not None:
            moves = [event for event in view.events if isinstance(event, Moved)]
            async with self.line() as line:
                move = await self.protocol.move(line, view.game.name, moves, view.seat)
                if move != RESIGN and move not in decision.options:
                    raise EngineFault(f"it played {move[:40]!r}, which is not legal")
            return Reply(None if move == RESIGN else move, repeatable=False)
        return Reply(random_bot(view, decision, context.chance()), repeatable=False)

    @asynccontextmanager
    async def line(self) -> AsyncIterator[Line]:
        """Lends out an idle engine process, or starts one.

        If the process fails or is too slow, it is killed and `Paused` is raised.
        """
        async with self._cores:
            process = None
            try:
                async with asyncio.timeout(self._timeout):
                    if self._idle:
                        await (process := self._idle.pop()).skip_unread()
                    else:
                        process = await self._start()
                    yield process
                self._idle.append(process)
                process = None
            except (EngineFault, OSError, ValueError) as error:
                late = isinstance(error, TimeoutError)
                cause = (
                    f"it gave no answer in {self._timeout:g} s{self.protocol.if_slow}"
                    if late
                    else error
                )
                raise Paused(
                    f"The engine {self._name} failed: {cause}. To change its command, give "
                    "`kibitz resume` the corrected experiment file with --players-from."
                ) from None
            finally:
                if process is not None:
                    await process.end()

    async def close(self) -> None:
        for process in self._idle:
            await process.end()

    def _is_secret(self, variable: str) -> bool:
        return variable in self._secrets or _SECRET.search(variable) is not None

    async def _start(self) -> _Process:
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        env = {k: v for k, v in os.environ.items() if not self._is_secret(k.upper())}
        started = asyncio.create_subprocess_exec(
            *self._command, stdin=pipe, stdout=pipe, stderr=nowhere, env=env, limit=MAX_LINE
        )
        return _Process(await started, self._timeout)
