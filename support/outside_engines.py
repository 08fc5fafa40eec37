"""Seats the stand-in engine, which speaks the protocols of outside engines."""

import sys
from pathlib import Path


def stand_in(protocol, *fault, **more):
    command = [
        sys.executable,
        str(Path(__file__).with_name("stand_in_engine.py")),
        protocol,
        *fault,
    ]
    return {"model": protocol, "command": command} | more
