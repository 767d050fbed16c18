"""The tokens of the same turn, for a plain agent and for a grounded one.

    pip install tokenizers && python benchmarks/peers/tokens.py

SmolLM2's tokenizer counts the prompt, the tools and the messages of each request. A dropped draft
is counted whole, which is the most that it can cost.
"""

import asyncio
import json

import scenario
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.agents import OpenAIAgent
from grounded_agent.models import Model, ModelResponse
from grounded_agent.types import ConversationMessage, Usage

BUDGET = 300
TOKENIZER = Tokenizer.from_file(
    hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
).compile()


def tokens_of(*parts):
    texts = (part if isinstance(part, str) else json.dumps(part) for part in parts)
    return TOKENIZER.encode("\n".join(texts)).ids


def parts_of(message):
    calls = ([call.name, call.arguments] for call in message.tool_calls)
    return [message.role, message.text, *calls, *(out.content for out in message.tool_outputs)]


def shared(one, other):
    return next((at for at, (a, b) in enumerate(zip(one, other)) if a != b), len(other))  # noqa: B905


class Counting(Model):
    """It makes `steps` calls. What repeats the start of an earlier request counts as cacheable."""

    is_hosted = True

    def __init__(self, steps):
        self._steps, self._sent = steps, [[]]

    async def stream(self, request):
        if request.role == "gatherer":
            await asyncio.sleep(0.05)  # in which a draft is finished
        done = sum(len(message.tool_outputs) for message in request.messages)
        if request.tools and done < self._steps:
            arguments = {"query": "wireless headphones", "max_price": BUDGET + 100 * done}
            content = [ToolCall("search_products", arguments).block()]
        else:
            content = "DONE" if request.role == "gatherer" else "".join(scenario.reply(BUDGET))
        answer = ConversationMessage("assistant", content)
        messages = (part for message in request.messages for part in parts_of(message))
        sent = tokens_of(request.system, *map(vars, request.tools), *messages)
        usage = Usage(
            input_tokens=len(sent),
            cache_read_tokens=max(shared(sent, earlier) for earlier in self._sent),
            output_tokens=len(tokens_of(*parts_of(answer)[1:])),
        )
        self._sent.append(sent)
        yield ModelResponse(answer, usage)


def agents(tools):
    def grounded(ends=False, **options):
        return GroundedAgent(
            gatherer="openai:model",
            tools=[AgentTool(func=tool, ends_gathering=ends) for tool in tools],
            instructions=scenario.INSTRUCTIONS,
            presenter_prompt=scenario.PRESENTER_PROMPT,
            **options,
        )

    prompt = {"template": f"{scenario.INSTRUCTIONS} {scenario.PRESENTER_PROMPT}"}
    return {
        "plain agent": OpenAIAgent(
            model="model", tool_config={"tool": tools}, custom_system_prompt=prompt
        ),
        "grounded": grounded(),
        "present_early=False": grounded(present_early=False),
        "ends_gathering=True": grounded(ends=True),
    }


async def main():
    for tools, messages, steps in [(1, 0, 1), (1, 0, 2), (10, 40, 1), (10, 40, 2)]:
        print(f"{tools} tools, {messages} earlier messages, {steps} steps")
        history = [{"role": role, "content": text} for role, text in scenario.history(messages)]
        for name, agent in agents(scenario.tools(tools)).items():
            if steps == 1 or name != "ends_gathering=True":
                asked = agent.with_model(Counting(steps))
                usage = (await asked.run(scenario.question(BUDGET), history=history)).usage
                print(
                    f"  {name}: {usage.input_tokens} in ({usage.cache_read_tokens} repeat), "
                    f"{usage.output_tokens} out, {usage.model_calls} calls"
                )


if __name__ == "__main__":
    asyncio.run(main())
