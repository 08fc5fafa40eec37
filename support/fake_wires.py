"""Replies on each wire protocol, plain and streamed, in the shapes that providers document."""

import base64
import json
import struct
import zlib


def chat(text, finish, thought, message, tokens, usage):
    said = {"role": "assistant", "content": text} | ({"reasoning": thought} if thought else {})
    counts = dict(zip(("prompt_tokens", "completion_tokens"), tokens, strict=True))
    return {
        "choices": [{"message": said | message, "finish_reason": finish}],
        "usage": counts | usage,
    }


def messages(text, finish, thought, message, tokens, usage):
    content = [{"type": "thinking", "thinking": thought, "signature": "signed"}] if thought else []
    return {
        "content": content + ([{"type": "text", "text": text}] if text else []),
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(finish, finish),
        "usage": dict(zip(("input_tokens", "output_tokens"), tokens, strict=True)) | usage,
    }


def responses(text, finish, thought, message, tokens, usage):
    summary = [{"type": "summary_text", "text": thought}]
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"}
    ]
    part = {"type": "refusal", **message} if message else {"type": "output_text", "text": text}
    reason = {"stop": None, "length": "max_output_tokens"}.get(finish, finish)
    return {
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": [*(output if thought else []), {"type": "message", "content": [part]}],
        "usage": dict(zip(("input_tokens", "output_tokens"), tokens, strict=True)) | usage,
    }


def ollama(text, finish, thought, message, tokens, usage):
    said = {"role": "assistant", "content": text, "thinking": thought}
    counts = dict(zip(("prompt_eval_count", "eval_count"), tokens, strict=True))
    return {"message": said, "done": True, "done_reason": finish} | counts | usage


BODIES = {wire.__name__: wire for wire in (chat, messages, responses, ollama)}


def split(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def chat_events(body, size, with_usage):
    top = {key: value for key, value in body.items() if key not in ("choices", "usage")}
    top |= {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
    choice = body["choices"][0]
    for name, value in sorted((choice["message"] or {}).items(), reverse=True):
        for piece in split(value, size) if isinstance(value, str) else [value]:
            yield top | {"choices": [{"index": 0, "delta": {name: piece}, "finish_reason": None}]}
    ending = {key: value for key, value in choice.items() if key != "message"}
    yield top | {"choices": [{"index": 0, "delta": {}} | ending]}
    if with_usage:
        yield top | {"choices": [], "usage": body["usage"]}
    yield "[DONE]"


def messages_events(body, size, _):
    opening = {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": body | opening}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        names = [name for name in block if name != "type"]
        empty = block | dict.fromkeys(names, "")
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for name in names:
            for piece in split(block[name], size):
                delta = {"type": f"{name}_delta", name: piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"delta": {name: body.get(name) for name in ("stop_reason", "stop_details")}}
    yield {
        "type": "message_delta",
        **ending,
        "usage": {"output_tokens": body["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def responses_events(body, size, _):
    begun = body | {
        "status": "in_progress",
        "incomplete_details": None,
        "output": [],
        "usage": None,
    }
    yield {"type": "response.created", "response": begun}
    for item in body["output"]:
        for part in item.get("content") or item["summary"]:
            for piece in split(part.get("text", ""), size):
                yield {"type": f"response.{part['type']}.delta", "delta": piece}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{body['status']}", "response": body}


def ollama_events(body, size, _):
    for name in ("thinking", "content"):
        for piece in split(body["message"][name], size):
            yield {"model": body["model"], "message": {"content": "", name: piece}, "done": False}
    yield body | {"message": {"role": "assistant", "content": ""}}


def error_events(wire, error):
    """How a stream that was accepted with status 200 reports an error."""
    if wire == "responses":
        failed = {"status": "failed", "output": [], "usage": None}
        failed["error"] = {"code": error.get("code"), "message": error["message"]}
        return [{"type": "error", "error": error}, {"type": "response.failed", "response": failed}]
    if wire == "messages":
        return [{"type": "error", "error": error}]
    return [{"error": error["message"] if wire == "ollama" else error}]


def pieces(wire, body, size, with_usage):
    """The bytes of each event."""
    return encoded(wire, globals()[f"{wire}_events"](body, size, with_usage))


def aws_frame(event):
    """Bedrock wraps each of Claude's events in a message of AWS's binary event stream."""
    data = event.partition(b"data: ")[2].strip()
    headers = {":message-type": "event", ":event-type": "chunk"}
    payload = {"bytes": base64.b64encode(data).decode()}
    if error := json.loads(data).get("error"):
        headers = {":message-type": "exception", ":exception-type": error["type"]}
        payload = {"message": error["message"]}
    head = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    frame = struct.pack(">II", 16 + len(head) + len(body), len(head))
    frame += struct.pack(">I", zlib.crc32(frame)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def encoded(wire, events):
    lines = []
    for event in events:
        text = event if isinstance(event, str) else json.dumps(event)
        named = f"event: {event['type']}\n" if wire in ("messages", "responses") else ""
        lines.append(f"{text}\n" if wire == "ollama" else f"{named}data: {text}\n\n")
    return [line.encode() for line in lines]
