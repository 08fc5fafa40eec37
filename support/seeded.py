"""The kibitz command, dealing from the same series of fresh seeds every time that it is run."""

import os
from random import Random

from kibitz.cli import main
from kibitz.core import chance


def repeatable():
    """Stands in for `token_hex`. KIBITZ_TEST_DEALS picks another series."""
    draws = Random(os.environ.get("KIBITZ_TEST_DEALS", ""))
    return lambda size: draws.randbytes(size).hex()


def run():
    chance.token_hex = repeatable()
    main()


if __name__ == "__main__":
    run()
