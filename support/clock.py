"""The one fake clock. With it, a test of minutes of waiting takes no real time."""

import asyncio
from selectors import DefaultSelector

# The real clock never reads zero, so the product may use zero to mean "not yet".
_START = 1000
# A real sleep always overruns a little. An exact one could fall short by a rounding error, and
# code that sleeps until a given time would then never get there.
_OVERRUN = 1e-9
_STALLED = 100_000


class FakeClock:
    """`now` is the seconds that have passed. A test may also move it by hand.

    Use `run` for work that the test awaits itself. Use `replace_sleep` where the product starts
    its own event loop, or where the work also waits on real sockets.
    """

    def __init__(self):
        self.now, self.slept = 0.0, []

    def monotonic(self):
        return _START + self.now

    async def sleep(self, seconds):
        """Returns at once, and moves the clock on."""
        if seconds > 0:
            self.now += seconds + _OVERRUN
        self.slept.append(round(seconds, 3))

    def replace_time(self, monkeypatch, *modules):
        """Makes these modules read this clock."""
        for module in modules:
            if hasattr(module, "monotonic"):
                monkeypatch.setattr(module, "monotonic", self.monotonic)
            else:
                monkeypatch.setattr(module, "time", _With(module.time, monotonic=self.monotonic))

    def replace_sleep(self, monkeypatch, *modules):
        """Makes these modules read this clock, and sleep on it."""
        self.replace_time(monkeypatch, *modules)
        for module in modules:
            monkeypatch.setattr(module, "asyncio", _With(asyncio, sleep=self.sleep))

    def run(self, work):
        """Awaits `work`. Whenever every task is waiting, the clock jumps to the next timer."""
        with asyncio.Runner(loop_factory=lambda: _JumpingLoop(self)) as runner:
            return runner.run(work)


class _With:
    """A module with some of its functions replaced, which leaves the real module untouched."""

    def __init__(self, module, **replaced):
        self.__dict__.update(replaced, _module=module)

    def __getattr__(self, name):
        return getattr(self._module, name)


class _JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self, clock):
        loop, self._clock, self.in_threads = self, clock, 0

        class Jumping(DefaultSelector):
            def select(self, timeout=None):
                # Work in a thread takes no fake time, so the loop really waits for it.
                if loop.in_threads or not timeout:
                    return super().select(timeout)
                clock.now += timeout
                assert clock.now < _STALLED, "the work has stalled"
                return super().select(0)

        super().__init__(Jumping())

    def time(self):
        return self._clock.now

    def run_in_executor(self, *args):
        def done(_):
            self.in_threads -= 1

        self.in_threads += 1
        future = super().run_in_executor(*args)
        future.add_done_callback(done)
        return future
