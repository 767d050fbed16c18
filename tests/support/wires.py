"""Each provider's wire format, written from the server's side.

Every answer reports 10 new and 5 cached input tokens, and 7 output tokens.
"""

import json
import re
import struct
import zlib

ANTHROPIC_ERRORS = {401: "authentication_error", 429: "rate_limit_error", 500: "api_error"}
BEDROCK_ERRORS = {
    401: "UnrecognizedClientException",
    404: "ResourceNotFoundException",
    429: "ThrottlingException",
    500: "InternalServerException",
}


def sse(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def checked_call(id, name, arguments, own_ids=()):
    assert id in own_ids or re.fullmatch(r"[a-zA-Z0-9_-]{1,40}", id), f"bad id {id!r}"
    assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), f"bad name {name!r}"
    assert isinstance(arguments, dict)
    return ("call", id, name, arguments)


def check_alternating(messages):
    roles = [message["role"] for message in messages]
    assert roles == [("user", "assistant")[i % 2] for i in range(len(roles))], roles
    assert all(message["content"] for message in messages), "empty content"


class EventStream:
    content_type = "text/event-stream"
    frame = staticmethod(sse)
    garbage = b"event: content_block_delta\ndata: {not json\n\n"

    def failure(self, status, message):
        return {}, {"error": {"message": message, "type": "error", "code": None}}


class Anthropic(EventStream):
    overloaded = sse({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})

    def failure(self, status, message):
        kind = ANTHROPIC_ERRORS.get(status, "invalid_request_error")
        return {}, {"type": "error", "error": {"type": kind, "message": message}}

    def read(self, body):
        assert body["max_tokens"] and body["stream"]
        check_alternating(body["messages"])
        items = []
        for message in body["messages"]:
            content = message["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            for block in blocks:
                if block["type"] == "text":
                    assert block["text"].strip(), "empty text"
                    items.append((message["role"], block["text"]))
                elif block["type"] == "tool_use":
                    assert body["tools"]
                    items.append(checked_call(block["id"], block["name"], block["input"]))
                elif block["type"] == "tool_result":
                    items.append(("output", block["tool_use_id"], block["content"]))
        assert json.dumps(body).count('"cache_control"') <= 4
        system = body.get("system", "")
        system = system if isinstance(system, str) else system[0]["text"]
        return system, [tool["name"] for tool in body.get("tools", [])], items

    def events(self, answer):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 1}
        message = {"role": "assistant", "content": [], "usage": usage}
        yield {"type": "message_start", "message": message}
        yield {"type": "ping"}
        blocks = []
        if answer.thinks:
            deltas = [
                {"type": "thinking_delta", "thinking": "private thought"},
                {"type": "signature_delta", "signature": "opaque-seal"},
            ]
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
            blocks.append(({"type": "redacted_thinking", "data": "c2VjcmV0"}, []))
        if answer.text:
            deltas = [{"type": "text_delta", "text": text} for text in answer.text]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for id, name, arguments in answer.calls:
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in halves(arguments)]
            blocks.append(({"type": "tool_use", "id": id, "name": name, "input": {}}, deltas))
        for index, (start, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reasons = {"end": "tool_use" if answer.calls else "end_turn", "length": "max_tokens"}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reasons.get(answer.stop, answer.stop)},
            "usage": {"output_tokens": 7, "input_tokens": None},
        }
        yield {"type": "message_stop"}


class Chat(EventStream):
    own_ids = ("functions.price:0", "chatcmpl-tool-" + "a" * 32)  # each takes its own back
    overloaded = sse({"error": {"message": "Slow down", "code": "rate_limit_exceeded"}})

    def read(self, body):
        assert body.get("tools") != [] and ("tool_choice" not in body or body["tools"])
        system, *messages = body["messages"]
        assert system["role"] == "system"
        items = []
        for message in messages:
            assert message["role"] in ("user", "assistant", "tool")
            if message["role"] == "tool":
                items.append(("output", message["tool_call_id"], message["content"]))
            elif message["content"]:
                items.append((message["role"], message["content"]))
            for call in message.get("tool_calls", []):
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                items.append(checked_call(call["id"], name, json.loads(arguments), self.own_ids))
        return system["content"], [t["function"]["name"] for t in body.get("tools", [])], items

    def events(self, answer):
        yield chunk(role="assistant", content=None)
        if answer.thinks:
            yield chunk(reasoning_content="private thought")
            yield chunk(extra_content={"google": {"thought_signature": "opaque-seal"}})
        for text in answer.text:
            yield chunk(content=text)
        for index, (id, name, arguments) in enumerate(answer.calls):
            yield chunk(tool_calls=[{"index": index, "id": id, "function": {"name": name}}])
            for part in halves(arguments):
                yield chunk(tool_calls=[{"index": index, "function": {"arguments": part}}])
        reasons = {"end": "tool_calls" if answer.calls else "stop", "refusal": "content_filter"}
        yield chunk(reasons.get(answer.stop, answer.stop))
        cached = {"prompt_tokens_details": {"cached_tokens": 5}}
        yield {"choices": [], "usage": {"prompt_tokens": 15, "completion_tokens": 7, **cached}}
        yield "[DONE]"


class Responses(EventStream):
    overloaded = sse({"type": "error", "code": "rate_limit_exceeded", "message": "Slow down"})

    def read(self, body):
        assert all("strict" in tool for tool in body.get("tools", []))
        items = []
        for item in body["input"]:
            if item.get("type") == "function_call":
                assert isinstance(item["arguments"], str)
                try:
                    arguments = json.loads(item["arguments"])
                except ValueError:  # the API takes its own broken arguments back
                    arguments = {}
                items.append(checked_call(item["call_id"], item["name"], arguments))
            elif item.get("type") == "function_call_output":
                items.append(("output", item["call_id"], item["output"]))
            elif item.get("type") == "message":
                text = item["content"]
                items.append((item["role"], text if isinstance(text, str) else text[0]["text"]))
        return body.get("instructions", ""), [t["name"] for t in body.get("tools", [])], items

    def events(self, answer):
        items = []
        if answer.thinks:
            items.append({"type": "reasoning", "summary": [], "encrypted_content": "opaque-seal"})
        if answer.text:
            part = {"type": "output_text", "text": "".join(answer.text)}
            if answer.stop == "refusal":
                part = {"type": "refusal", "refusal": "No."}
            phase = "commentary" if answer.calls else "final_answer"
            items.append(
                {"type": "message", "role": "assistant", "phase": phase, "content": [part]}
            )
        for id, name, arguments in answer.calls:
            call = {"call_id": id, "name": name, "arguments": arguments}
            items.append({"type": "function_call", "id": f"fc_{len(items)}", **call})
        yield {"type": "response.created", "response": {"status": "in_progress"}}
        for item in items:
            begun = {"type": item["type"], "phase": item.get("phase")}
            yield {"type": "response.output_item.added", "item": begun}
            for text in answer.text if item["type"] == "message" else []:
                yield {"type": "response.output_text.delta", "delta": text}
            yield {"type": "response.output_item.done", "item": item}
        usage = {
            "input_tokens": 15,
            "output_tokens": 7,
            "input_tokens_details": {"cached_tokens": 5},
        }
        response = {"status": "completed", "output": items, "usage": usage}
        if answer.stop == "length":
            response.update(status="incomplete", incomplete_details={"reason": "max_output_tokens"})
        yield {"type": f"response.{response['status']}", "response": response}


def aws_frame(headers, payload):
    head = b"".join(
        struct.pack("B", len(name))
        + name.encode()
        + struct.pack(">BH", 7, len(text))
        + text.encode()
        for name, text in headers.items()
    )
    prelude = struct.pack(">II", 16 + len(head) + len(payload), len(head))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + head + payload
    return message + struct.pack(">I", zlib.crc32(message))


class Bedrock:
    content_type = "application/vnd.amazon.eventstream"
    overloaded = aws_frame(
        {":message-type": "exception", ":exception-type": "throttlingException"},
        b'{"message": "Slow down"}',
    )
    garbage = b"this is not an event-stream frame"

    def frame(self, event):
        name, payload = event
        headers = {":message-type": "event", ":event-type": name}
        return aws_frame(headers, json.dumps(payload, ensure_ascii=False).encode())

    def failure(self, status, message):
        kind = BEDROCK_ERRORS.get(status, "ValidationException")
        return {"x-amzn-ErrorType": kind}, {"message": message}

    def read(self, body):
        check_alternating(body["messages"])
        tools = [tool["toolSpec"] for tool in body.get("toolConfig", {}).get("tools", [])]
        items = []
        for message in body["messages"]:
            for block in message["content"]:
                if "text" in block:
                    assert block["text"].strip(), "empty text"
                    items.append((message["role"], block["text"]))
                elif use := block.get("toolUse"):
                    assert tools, "toolUse without toolConfig"
                    items.append(checked_call(use["toolUseId"], use["name"], use["input"]))
                elif result := block.get("toolResult"):
                    assert result["content"][0]["text"].strip(), "empty result"
                    items.append(("output", result["toolUseId"], result["content"][0]["text"]))
        return body["system"][0]["text"], [tool["name"] for tool in tools], items

    def events(self, answer):
        yield "messageStart", {"role": "assistant"}
        blocks = []
        if answer.thinks:
            parts = [{"text": "private "}, {"text": "thought"}, {"signature": "opaque-seal"}]
            blocks.append((None, [{"reasoningContent": part} for part in parts]))
            blocks.append((None, [{"reasoningContent": {"redactedContent": "c2VjcmV0"}}]))
        if answer.text:
            blocks.append((None, [{"text": text} for text in answer.text]))
        for id, name, arguments in answer.calls:
            deltas = [{"toolUse": {"input": part}} for part in halves(arguments)]
            blocks.append(({"toolUse": {"toolUseId": id, "name": name}}, deltas))
        for index, (start, deltas) in enumerate(blocks):
            if start:
                yield "contentBlockStart", {"contentBlockIndex": index, "start": start}
            for delta in deltas:
                yield "contentBlockDelta", {"contentBlockIndex": index, "delta": delta}
            yield "contentBlockStop", {"contentBlockIndex": index}
        end = "tool_use" if answer.calls else "end_turn"
        reasons = {"end": end, "length": "max_tokens", "refusal": "guardrail_intervened"}
        yield "messageStop", {"stopReason": reasons.get(answer.stop, answer.stop)}
        usage = {"inputTokens": 10, "cacheReadInputTokens": 5, "outputTokens": 7, "totalTokens": 22}
        yield "metadata", {"usage": usage, "metrics": {"latencyMs": 1}}


WIRES = {
    "anthropic": ("/messages", Anthropic()),
    "openai-chat": ("/chat/completions", Chat()),
    "openai-responses": ("/responses", Responses()),
    "bedrock": ("/converse-stream", Bedrock()),
}


def wire_for(path):
    return next(wire for ending, wire in WIRES.values() if path.split("?")[0].endswith(ending))
