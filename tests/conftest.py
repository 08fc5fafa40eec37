import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of outside answers, which is not part of the project."""
    if not os.environ.get("KIBITZ_REFERENCE"):
        pytest.skip("KIBITZ_REFERENCE is not set")
    return Path(os.environ["KIBITZ_REFERENCE"])
