"""A model on loopback that plays the scenario, over Chat Completions and Anthropic's Messages.

A base URL is http://127.0.0.1:PORT/FIRST/GAP: the milliseconds to the first token, and between two.
The model named "plain" answers from the tool's result itself. It prints its port.
"""

import asyncio
import json
import re
from contextlib import suppress
from functools import cache

import scenario

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: %s\r\n%s\r\n\r\n"
ABOUT = {"id": "reply-1", "created": 1, "model": "model"}
CHAT_USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
CALL = {"id": "call_1", "name": "search_products"}


def tokens(step, budget):
    if step == "call":
        arguments = json.dumps({"query": "wireless headphones", "max_price": budget})
        return re.findall(".{1,6}", arguments)
    return ["DONE"] if step == "close" else scenario.reply(budget)


def chat_stream(step, pieces):
    """The events before the tokens, one for each, and those after."""

    def chunk(finish=None, **delta):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**ABOUT, "object": "chat.completion.chunk", "choices": [choice]}

    usage = chunk() | {"choices": [], "usage": CHAT_USAGE}
    if step != "call":
        texts = [chunk(content=piece) for piece in pieces]
        return [chunk(role="assistant", content="")], texts, [chunk("stop"), usage, "[DONE]"]
    function = {"name": CALL["name"], "arguments": ""}
    call = {"index": 0, "id": CALL["id"], "type": "function", "function": function}
    parts = [chunk(tool_calls=[{"index": 0, "function": {"arguments": p}}]) for p in pieces]
    return (
        [chunk(role="assistant", tool_calls=[call])],
        parts,
        [chunk("tool_calls"), usage, "[DONE]"],
    )


def messages_stream(step, pieces):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {**ABOUT, "type": "message", "role": "assistant", "content": [], "usage": usage}
    if step == "call":
        block, reason = {"type": "tool_use", **CALL, "input": {}}, "tool_use"
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    else:
        block, reason = {"type": "text", "text": ""}, "end_turn"
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    return (
        [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
        ],
        [{"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas],
        [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ],
    )


def chat_whole(step, pieces):
    message = {"role": "assistant", "content": "".join(pieces)}
    if step == "call":
        function = {"name": CALL["name"], "arguments": message["content"]}
        calls = [{"id": CALL["id"], "type": "function", "function": function}]
        message |= {"content": None, "tool_calls": calls}
    reason = "tool_calls" if step == "call" else "stop"
    choices = [{"index": 0, "message": message, "finish_reason": reason}]
    return {**ABOUT, "object": "chat.completion", "choices": choices, "usage": CHAT_USAGE}


def frame(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    data = f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(data), data)


@cache
def answer(protocol, step, budget):
    """What to send at the time of each token."""
    pieces = tokens(step, budget)
    if protocol == "whole":
        body = json.dumps(chat_whole(step, pieces)).encode()
        head = HEAD % (b"application/json", b"content-length: %d" % len(body))
        return [b""] * (len(pieces) - 1) + [head + body]
    before, each, after = (messages_stream if protocol == "messages" else chat_stream)(step, pieces)
    frames = [frame(event) for event in each]
    head = HEAD % (b"text/event-stream", b"transfer-encoding: chunked")
    frames[0] = b"".join([head, *map(frame, before), frames[0]])
    frames[-1] += b"".join([*map(frame, after), b"0\r\n\r\n"])
    return frames


def frames_for(path, body):
    """It searches the bytes, as parsing them would take time from the client's second core."""
    this_turn = body[body.rfind(b"budget is") :]
    has_result = b'"tool_call_id"' in this_turn or b'"tool_result"' in this_turn
    if b'"tools"' not in body or (has_result and b'"plain"' in body):
        step = "reply"
    else:
        step = "close" if has_result else "call"
    is_streamed = b'"stream":true' in body or b'"stream": true' in body
    protocol = "messages" if b"/messages" in path else "chat" if is_streamed else "whole"
    return answer(protocol, step, int(re.match(rb"budget is (\d+)", this_turn)[1]))


async def serve(reader, writer):
    loop = asyncio.get_running_loop()
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            start, path = loop.time(), head.split(b" ", 2)[1]
            first, gap = (int(part) / 1000 for part in path.split(b"/")[1:3])
            frames = frames_for(path, body)
            for place, data in enumerate(frames if gap else [b"".join(frames)]):
                if first:
                    await asyncio.sleep(start + first + place * gap - loop.time())
                writer.write(data)
                await writer.drain()
    writer.close()


async def main():
    for protocol in ("chat", "whole", "messages"):
        for step in ("call", "close", "reply"):
            for budget in scenario.BUDGETS:
                answer(protocol, step, budget)
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
