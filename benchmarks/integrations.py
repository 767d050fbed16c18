"""The CPU time that the guard adds to a turn of each framework's own agent.

    python benchmarks/integrations.py [ROUNDS]

A turn is a tool call and a reply of 60 chunks, from a model server in another process. Within a
round the variants take turns, so that a change in the machine's load meets them all.
"""

import asyncio
import itertools
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import agents
import pydantic_ai
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from grounded_agent import Guard
from grounded_agent.integrations.langchain import GuardMiddleware
from grounded_agent.integrations.openai_agents import GuardedModel
from grounded_agent.integrations.pydantic_ai import GuardCapability

PEERS = Path(__file__).parent / "peers"
sys.path.insert(0, str(PEERS))
import scenario  # noqa: E402

TURNS = 20
MODES = (None, "flag", "repair")
CASES = {"whole": (False, 1, 0), "streamed": (True, 1, 0), "streamed, long": (True, 10, 40)}
"""Whether it is streamed, the number of tools, and that of earlier messages."""
REPLIES = {budget: "".join(scenario.reply(budget)) for budget in scenario.BUDGETS}
budgets = itertools.cycle(scenario.BUDGETS)


def on_pydantic_ai(url, tools, history, guard, on_reply):
    agent = pydantic_ai.Agent(
        OpenAIChatModel("plain", provider=OpenAIProvider(base_url=url, api_key="dummy")),
        instructions=scenario.INSTRUCTIONS,
        tools=tools,
        capabilities=[GuardCapability(guard, on_reply=on_reply)] if guard else [],
    )
    messages = [
        ModelRequest([UserPromptPart(text)]) if role == "user" else ModelResponse([TextPart(text)])
        for role, text in history
    ]

    async def turn(question, is_streamed):
        if not is_streamed:
            return (await agent.run(question, message_history=messages)).output
        async with agent.run_stream(question, message_history=messages) as result:
            return "".join([t async for t in result.stream_text(delta=True, debounce_by=None)])

    return turn


def on_openai_agents(url, tools, history, guard, on_reply):
    model = agents.OpenAIChatCompletionsModel("plain", AsyncOpenAI(base_url=url, api_key="dummy"))
    agent = agents.Agent(
        "Shop",
        instructions=scenario.INSTRUCTIONS,
        model=GuardedModel(model, guard, on_reply=on_reply) if guard else model,
        tools=[agents.function_tool(tool) for tool in tools],
    )

    async def turn(question, is_streamed):
        asked = [{"role": role, "content": text} for role, text in [*history, ("user", question)]]
        if not is_streamed:
            return (await agents.Runner.run(agent, asked)).final_output
        events = agents.Runner.run_streamed(agent, asked).stream_events()
        raw = [event.data async for event in events if event.type == "raw_response_event"]
        return "".join(event.delta for event in raw if event.type == "response.output_text.delta")

    return turn


def on_langchain(url, tools, history, guard, on_reply):
    agent = create_agent(
        ChatOpenAI(model="plain", base_url=url, api_key="dummy"),
        tools,
        system_prompt=scenario.INSTRUCTIONS,
        middleware=[GuardMiddleware(guard, on_reply=on_reply)] if guard else [],
    )

    async def turn(question, is_streamed):
        asked = {"messages": [*history, ("user", question)]}
        if not is_streamed:
            return (await agent.ainvoke(asked))["messages"][-1].text
        chunks = [chunk async for chunk, _ in agent.astream(asked, stream_mode="messages")]
        return "".join(chunk.text for chunk in chunks if chunk.type != "tool")

    return turn


async def guard_alone(question, is_streamed):
    budget = int(re.search(r"\d+", question)[0])
    tools, text = [{"result": scenario.products(budget)}], REPLIES[budget]
    reply = await Guard().run(
        lambda _: text, tools, question=question, prompt=scenario.INSTRUCTIONS
    )
    return reply.text


async def cpu_ms(turn, is_streamed):
    budget = next(budgets)
    question, expected = scenario.question(budget), REPLIES[budget]
    start = time.process_time()
    text = await turn(question, is_streamed)
    spent = time.process_time() - start
    assert text == expected, text
    return 1000 * spent


async def measure(build, url, is_streamed, tools, messages, rounds):
    """Return the mean CPU time of a turn, for each round and mode."""
    outcomes, arguments = [], (url, scenario.tools(tools), scenario.history(messages))
    guards = [mode and Guard(on_ungrounded=mode) for mode in MODES]
    turns = [build(*arguments, guard, lambda r: outcomes.append(r.outcome)) for guard in guards]
    means = []
    for _ in range(1 + rounds):  # the first warms up
        times = [[await cpu_ms(turn, is_streamed) for turn in turns] for _ in range(TURNS)]
        means.append([statistics.mean(column) for column in zip(*times, strict=True)])
    assert outcomes == ["grounded"] * (2 * TURNS * len(means)), "each reply must be checked"
    return means[1:]


async def main(url, rounds):
    print("| CPU ms a turn | reply | alone | `flag` adds | `repair` adds |\n|---|---|---|---|---|")
    builds = {"pydantic-ai": on_pydantic_ai, "openai-agents": on_openai_agents}
    for name, build in (builds | {"LangChain": on_langchain}).items():
        for case, options in CASES.items():
            means = await measure(build, url, *options, rounds)
            cells = [f"{statistics.median(row[0] for row in means):.1f}"]
            for at in (1, 2):
                added = [row[at] - row[0] for row in means]
                low, median, high = statistics.quantiles(added, method="inclusive")
                cells.append(f"{median:.1f} ({low:.1f} to {high:.1f})")
            print(f"| {name} | {case} | {' | '.join(cells)} |", flush=True)
    alone = [await cpu_ms(guard_alone, False) for _ in range(TURNS * rounds)]
    print(f"\n`Guard.run` on the same reply, with no framework: {statistics.mean(alone):.1f} ms")


if __name__ == "__main__":
    agents.set_tracing_disabled(True)
    command = [sys.executable, PEERS / "model_server.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = f"http://127.0.0.1:{server.stdout.readline().strip()}/0/0"
            asyncio.run(main(address, int(sys.argv[1]) if sys.argv[1:] else 9))
        finally:
            server.kill()
