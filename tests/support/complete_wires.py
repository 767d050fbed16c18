"""The wire formats with every field that other frameworks read, and with whole responses.

Our own adapters are tested on the sparser ones in `wires`. Set `server.wire_for` to switch.
"""

import json
from uuid import uuid4

from support import wires


def text_of(content):
    if isinstance(content, list):
        return "\n\n".join(block.get("text", "") for block in content)
    return content or ""


class Anthropic(wires.Anthropic):
    def read(self, body):
        messages = []
        for message in body["messages"]:  # the API joins the messages of one role
            content = message["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            if not messages or messages[-1]["role"] != message["role"]:
                messages.append({"role": message["role"], "content": []})
            for block in blocks:
                is_result = block["type"] == "tool_result"
                block = block | {"content": text_of(block["content"])} if is_result else block
                messages[-1]["content"].append(block)
        system = text_of(body.get("system"))
        return super().read(body | {"stream": True, "system": system, "messages": messages})

    def events(self, answer):
        for event in super().events(answer):
            if event["type"] == "message_start":
                event["message"] |= {"id": f"msg_{uuid4().hex}", "type": "message", "model": "m"}
            yield event

    def whole(self, answer):
        start, *_, end, _ = self.events(answer)
        content = [{"type": "text", "text": "".join(answer.text)}] * bool(answer.text)
        if answer.thinks:
            thought = {"thinking": "private thought", "signature": "opaque-seal"}
            content.insert(0, {"type": "thinking", **thought})
        for id, name, arguments in answer.calls:
            content.append(
                {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}
            )
        usage = start["message"]["usage"] | {"output_tokens": 7}
        return start["message"] | end["delta"] | {"content": content, "usage": usage}


class Chat(wires.Chat):
    def read(self, body):
        messages = [m | {"content": text_of(m.get("content"))} for m in body["messages"]]
        prompts = [m for m in messages if m["role"] in ("system", "developer")]
        system = {"role": "system", "content": "\n\n".join(m["content"] for m in prompts)}
        return super().read(
            body | {"messages": [system, *(m for m in messages if m not in prompts)]}
        )

    def events(self, answer):
        about = {"id": f"chat_{uuid4().hex}", "created": 1, "model": "m"}
        for event in super().events(answer):
            if event != "[DONE]":
                event |= about | {"object": "chat.completion.chunk"}
                if "usage" in event:
                    event["usage"]["total_tokens"] = 22
            yield event

    def whole(self, answer):
        *_, end, last, _ = self.events(answer)
        message = {"role": "assistant", "content": "".join(answer.text) or None}
        if answer.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in answer.calls
            ]
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": end["choices"][0]["finish_reason"],
        }
        return last | {"object": "chat.completion", "choices": [choice]}


class Responses(wires.Responses):
    def read(self, body):
        items, prompts = [], [body.get("instructions") or ""]
        for item in body["input"]:
            if item.get("role") in ("system", "developer"):
                prompts.append(text_of(item["content"]))
            else:
                items.append({"type": "message"} | item)
        tools = [{"strict": False} | tool for tool in body.get("tools", [])]
        system = "\n\n".join(filter(None, prompts))
        return super().read({"input": items, "instructions": system, "tools": tools})

    def events(self, answer):
        response = self.whole(answer)
        begun = response | {"status": "in_progress", "output": [], "usage": None}
        events = [{"type": "response.created", "response": begun}]
        for index, item in enumerate(response["output"]):
            at = {"output_index": index}
            empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
            added = item | empty.get(item["type"], {})
            events.append({"type": "response.output_item.added", "item": added, **at})
            events += (event | at | {"item_id": item["id"]} for event in self._parts(item, answer))
            events.append({"type": "response.output_item.done", "item": item, **at})
        events.append({"type": f"response.{response['status']}", "response": response})
        return (event | {"sequence_number": number} for number, event in enumerate(events))

    def _parts(self, item, answer):
        if item["type"] == "function_call":
            for half in wires.halves(item["arguments"]):
                yield {"type": "response.function_call_arguments.delta", "delta": half}
        elif item["type"] == "message":
            [part], at = item["content"], {"content_index": 0, "logprobs": []}
            yield {"type": "response.content_part.added", "part": part | {"text": ""}, **at}
            for text in answer.text:
                yield {"type": "response.output_text.delta", "delta": text, **at}
            yield {"type": "response.output_text.done", "text": part["text"], **at}
            yield {"type": "response.content_part.done", "part": part, **at}

    def whole(self, answer):
        *_, last = super().events(answer)
        response = last["response"]
        for item in response["output"]:
            item |= {"id": f"{item['type'][:2]}_{uuid4().hex}", "status": "completed"}
            for part in item.get("content", ()):
                part["annotations"] = []
        response["usage"] |= {"total_tokens": 22, "output_tokens_details": {"reasoning_tokens": 0}}
        response["usage"]["input_tokens_details"]["cache_write_tokens"] = 0
        about = {"id": f"resp_{uuid4().hex}", "object": "response", "created_at": 1, "model": "m"}
        return response | about | {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}


WIRES = {"/messages": Anthropic(), "/chat/completions": Chat(), "/responses": Responses()}


def wire_for(path):
    return next(wire for ending, wire in WIRES.items() if path.partition("?")[0].endswith(ending))
