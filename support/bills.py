"""A price for the fake provider's models, and what its calls come to at that price."""

PRICE = {"input": 1, "output": 5}


def billed(fake):
    return sum(u["prompt_tokens"] + 5 * u["completion_tokens"] for _, u in fake.billed) / 1e6
