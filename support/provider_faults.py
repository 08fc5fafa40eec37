"""The ways that providers fail, in their own words: the model, the response, and our advice."""

from support.fake_provider import (
    DROP,
    HANG,
    TRICKLE,
    Billed,
    Broken,
    completion,
    fails,
    in_stream,
    raw,
    says,
)

OPENAI, ANTHROPIC = "openrouter/vendor/fake", "anthropic/fake"
NOW = {"Retry-After": "0"}


def typed(status, error_type):
    return fails(status, metadata={"error_type": error_type})


def partial(seen):
    body = completion(seen, "Answer: income", "error")
    body["choices"][0]["error"] = {"code": 502, "message": "upstream died"}
    return body


STALLED = Broken("Answer: income", hang=True)
SILENCES = (HANG, TRICKLE, STALLED)
TEMPORARY = {
    **{f"HTTP {status}": (OPENAI, fails(status)) for status in (408, 409, 500, 502, 503, 504)},
    "too fast": (OPENAI, fails(429, code="rate_limit_exceeded")),
    "slow down": (OPENAI, fails(429, code="slow_down", headers={"retry-after-ms": "20"})),
    "told to retry": (OPENAI, fails(400, headers={"x-should-retry": "true"})),
    "in-flight budget": (
        OPENAI,
        fails(402, headers=NOW, metadata={"limit_source": "openrouter_in_flight_budget"}),
    ),
    "typed by OpenRouter": (OPENAI, typed(400, "provider_unavailable")),
    "Gemini's array": (
        OPENAI,
        raw('[{"error": {"code": 429, "message": "You exceeded your current quota"}}]', 429),
    ),
    "error in a 200": (OPENAI, raw('{"error": {"code": 502, "message": "down"}}')),
    "partial text": (OPENAI, partial),
    "no resources": (OPENAI, says("Answer: income", "insufficient_system_resource")),
    "aborted": (OPENAI, says("Answer: income", "aborted")),
    "unknown ending": (OPENAI, says("Answer: income", "novel")),
    "no ending": (OPENAI, says("Answer: income", None)),
    "only padding": (OPENAI, raw("\n\n   \n")),
    "a gateway's page": (OPENAI, raw("<html>Bad gateway</html>", 502)),
    "wrong shape": (OPENAI, raw('{"choices": "none"}')),
    "senseless usage": (OPENAI, says("Answer: income", usage={"completion_tokens": 2**64})),
    "nested without end": (OPENAI, raw("[" * 100_000)),
    "dropped connection": (OPENAI, DROP),
    "silence": (OPENAI, HANG),
    "keep-alive for ever": (OPENAI, TRICKLE),
    "overloaded": (ANTHROPIC, fails(529, type="overloaded_error")),
    "Anthropic 500": (ANTHROPIC, fails(500, type="api_error")),
    "Anthropic 429": (ANTHROPIC, fails(429, type="rate_limit_error", headers=NOW)),
    "Anthropic paused turn": (ANTHROPIC, says("Answer: income", "pause_turn")),
    "schema not kept": (ANTHROPIC, says("Answer: income", "schema_enforcement_failed")),
    "Anthropic dropped": (ANTHROPIC, DROP),
    "broken stream": (OPENAI, Broken("Answer: income")),
    "stalled stream": (OPENAI, STALLED),
    "error in a stream": (
        OPENAI,
        Broken("Answer: income", then=b'data: {"error": {"code": 502}}\n\n'),
    ),
    "garbled stream": (OPENAI, Broken("Answer: income", then=b"data: {]\n\n")),
    "Anthropic broken stream": (ANTHROPIC, Broken("Answer: income")),
    "overloaded in a stream": (
        ANTHROPIC,
        Broken(
            "Answer: income",
            then=b'data: {"type": "error", "error": {"type": "overloaded_error"}}\n\n',
        ),
    ),
    **{f"billed, then HTTP {status}": (OPENAI, Billed(status)) for status in (504, 524)},
    **{
        f"{code} in a stream": (OPENAI, in_stream(status, code=code))
        for code, status in {
            "flex_unavailable": 429,
            "rate_limit_exceeded": 429,
            "slow_down": 429,
            "server_is_overloaded": 503,
            "server_error": 500,
        }.items()
    },
    "no flex capacity": (OPENAI, fails(429, "Resource Unavailable", code="resource_unavailable")),
    "overloaded as the first event": (ANTHROPIC, in_stream(529, type="overloaded_error")),
    "rate limit as the first event": (ANTHROPIC, in_stream(429, type="rate_limit_error")),
    "overloaded after output": (
        OPENAI,
        in_stream(503, code="server_is_overloaded", after_output=True),
    ),
}
FREE = (
    *("HTTP 409", "HTTP 500", "HTTP 503", "too fast", "slow down", "told to retry"),
    *("in-flight budget", "Gemini's array", "overloaded", "Anthropic 500", "Anthropic 429"),
    *("flex_unavailable in a stream", "rate_limit_exceeded in a stream", "slow_down in a stream"),
    *("server_is_overloaded in a stream", "server_error in a stream", "no flex capacity"),
    *("overloaded as the first event", "rate limit as the first event"),
)
"""The temporary faults that come before any work, and so must put no money in doubt."""

PAUSING = {
    "refused key": (OPENAI, fails(401), "key"),
    "no permission": (ANTHROPIC, fails(403, type="permission_error"), "key"),
    "Gemini's bad key": (OPENAI, raw('[{"error": {"message": "API key not valid."}}]', 400), "key"),
    "quota": (OPENAI, fails(429, type="insufficient_quota"), "out of money"),
    **{
        code: (OPENAI, fails(429, code=code), "out of money")
        for code in (
            "credit_balance_exhausted",
            "organization_spend_limit_exceeded",
            "project_spend_limit_exceeded",
            "organization_usage_limit_exceeded",
        )
    },
    **{
        f"{code} in a stream": (OPENAI, in_stream(429, code=code), "out of money")
        for code in (
            "insufficient_quota",
            "credit_balance_exhausted",
            "project_spend_limit_exceeded",
        )
    },
    "hard limit": (OPENAI, fails(400, code="billing_hard_limit_reached"), "out of money"),
    "billing not active": (OPENAI, fails(429, code="billing_not_active"), "out of money"),
    "Gemini's credit": (
        OPENAI,
        fails(429, "Your prepayment credits are depleted."),
        "out of money",
    ),
    "Moonshot's credit": (OPENAI, fails(429, type="exceeded_current_quota_error"), "out of money"),
    "xAI's credit": (
        OPENAI,
        raw('{"error": "Your team has reached its monthly spending limit."}', 403),
        "out of money",
    ),
    "no credit": (OPENAI, fails(402), "out of money"),
    "spent key": (OPENAI, fails(403, "Key limit exceeded (total limit)"), "out of money"),
    "spent budget": (OPENAI, fails(403, "Budget limit exceeded (monthly)"), "out of money"),
    "tier cap": (
        ANTHROPIC,
        fails(429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        "out of money",
    ),
    "contract cap": (
        ANTHROPIC,
        fails(429, type="rate_limit_error", error_code="contract_spend_limit_reached"),
        "out of money",
    ),
    "credit-based cap": (OPENAI, typed(400, "token_limit_exceeded"), "out of money"),
    "malformed message": (OPENAI, typed(400, "invalid_prompt"), "rejected"),
    "long field": (OPENAI, typed(400, "string_too_long"), "context"),
    "low balance": (ANTHROPIC, fails(400, "Your credit balance is too low"), "out of money"),
    "own limit": (ANTHROPIC, fails(400, "You have reached your API usage limits"), "out of money"),
    "a very long wait": (OPENAI, fails(429, headers={"Retry-After": "3600"}), "wait of 3600 s"),
    "no such model": (ANTHROPIC, fails(404, type="not_found_error"), "model's name"),
    "bad parameter": (OPENAI, fails(422), "settings"),
    "told not to retry": (OPENAI, fails(500, headers={"x-should-retry": "false"}), "rejected"),
    "llama.cpp overflow": (OPENAI, fails(400, type="exceed_context_size_error"), "context"),
    "OpenAI overflow": (OPENAI, fails(400, code="context_length_exceeded"), "context"),
    "vLLM overflow": (OPENAI, fails(400, "This model's maximum context length is 8"), "context"),
    "Gemini overflow": (
        OPENAI,
        fails(400, "The input exceeds the maximum number of tokens allowed"),
        "context",
    ),
    "Anthropic overflow": (ANTHROPIC, fails(400, "prompt is too long"), "context"),
    "too large": (ANTHROPIC, fails(413), "context"),
    "window filled": (
        ANTHROPIC,
        says("Answer: income", "model_context_window_exceeded"),
        "context",
    ),
    "silently cut": (
        OPENAI,
        says("Answer: income", usage={"prompt_tokens": 20}),
        "cut the prompt",
    ),
}

UNHEARD = "Answer: a half-finished thought"
SPOILED = {
    "empty": [
        (OPENAI, says("")),
        (OPENAI, says("", message={"content": None})),
        (OPENAI, says(f"<think>{UNHEARD}")),
        (ANTHROPIC, says("")),
    ],
    "cut_off": [
        *((model, says(text, "length")) for model in (OPENAI, ANTHROPIC) for text in ("", UNHEARD)),
        (OPENAI, says(UNHEARD, "MAX_TOKENS")),
        (OPENAI, typed(400, "max_tokens_exceeded")),
        (OPENAI, fails(400, "max_tokens or model output limit was reached")),
    ],
    "refusal": [(OPENAI, says("", message={"content": None, "refusal": UNHEARD}))],
    "blocked": [
        (OPENAI, says(UNHEARD, "content_filter")),
        (OPENAI, typed(403, "content_policy_violation")),
        (OPENAI, fails(400, "flagged as violating our usage policy", code="invalid_prompt")),
        (OPENAI, fails(400, "Content Exists Risk", type="invalid_request_error")),
        (OPENAI, says("", "SAFETY")),
        (OPENAI, fails(400, code="bio_policy")),
        (OPENAI, in_stream(400, code="cyber_policy")),
        (OPENAI, says("", choices=[{"message": None, "finish_reason": "content_filter: OTHER"}])),
        (ANTHROPIC, fails(400, "Output blocked by content filtering policy")),
        (ANTHROPIC, says("", "refusal")),
        (ANTHROPIC, says(UNHEARD, "refusal")),
    ],
    "overflow": [
        (model, fault) for model, fault, advice in PAUSING.values() if advice == "context"
    ],
}
"""Those that change the conversation or end it, by the verdict that each should get."""
