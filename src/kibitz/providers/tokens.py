"""How many tokens some text is likely to be, with no tokenizer."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"[A-Za-z]{1,8}|\S|\n| (?=[ \d])")


@lru_cache(maxsize=256)  # A conversation's messages come again with each of its requests.
def likely_tokens(text: str) -> int:
    """Count a token for each word, digit and mark. Boards and maps are mostly digits and marks."""
    return len(_TOKEN.findall(text)) + (len(text.encode()) - len(text)) // 2
