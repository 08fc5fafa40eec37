"""Estimates the number of tokens in a text without using a tokenizer."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"[A-Za-z]{1,8}|\S|\n| (?=[ \d])")


# The result is cached because every request of a conversation repeats the earlier messages.
@lru_cache(maxsize=256)
def likely_tokens(text: str) -> int:
    """Estimates a text's tokens by counting one for each short word, digit and symbol.

    Digits and symbols are counted singly because game boards and maps consist mostly of them.
    """
    return len(_TOKEN.findall(text)) + (len(text.encode()) - len(text)) // 2
