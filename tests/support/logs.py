"""One conversation on each framework, so that tests read what the real libraries write.

Instrumentation patches a whole process, so this is a program. It writes into the current folder:

    python -m support.logs pydantic_ai|openai_agents|langchain|grounded_agent
"""

import asyncio
import json
import os
import sys
from itertools import cycle
from pathlib import Path

from support.server import Answer, Server

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
CAPTURES = [("blank.jsonl", "NO_CONTENT"), ("spans.jsonl", "SPAN_ONLY")]

PROMPT = "You work in a shop. Shipping is €5."
PRODUCTS = [{"name": "Café Grinder", "price": 64}, {"name": "Kettle", "price": 31}]
QUESTIONS = ["What do you sell?", "Cancel order 1042. And the grinder?"]
TRUE = "The Kettle is €31. Shipping is €5."
WRONG = "I have cancelled order 1042. The Café Grinder costs €31."
STEPS = [("c1", "search", {"query": "all"}), TRUE, ("c2", "cancel_order", {"number": 1042}), WRONG]


def search(query: str) -> list[dict]:
    """Find products."""
    return PRODUCTS


def cancel_order(number: int) -> str:
    """Cancel an order."""
    raise LookupError("The warehouse has it")


def on_pydantic_ai():
    from pydantic_ai import Agent, ModelRetry

    agent = Agent("openai-chat:gpt-5.5", instructions=PROMPT, tools=[search])

    @agent.tool_plain
    def cancel_order(number: int) -> str:
        raise ModelRetry("The warehouse has it")

    async def talk():
        history = []
        async with agent:
            for question in QUESTIONS:
                async with agent.run_stream(question, message_history=history) as result:
                    await result.get_output()
                history = result.all_messages()
        return result

    return asyncio.run(talk())


def on_openai_agents():
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
    from openai import AsyncOpenAI

    async def talk():
        tools, history = [function_tool(search), function_tool(cancel_order)], []
        async with AsyncOpenAI() as client:
            model = OpenAIChatCompletionsModel("gpt-5.5", client)
            agent = Agent("Shop", instructions=PROMPT, model=model, tools=tools)
            for question in QUESTIONS:
                asked = [*history, {"role": "user", "content": question}]
                result = Runner.run_streamed(agent, asked)
                async for _ in result.stream_events():
                    pass
                history = result.to_input_list()
        return result

    return asyncio.run(talk())


def on_langchain():
    from langchain.agents import create_agent
    from langchain_core.tools import StructuredTool, ToolException
    from langchain_openai import ChatOpenAI

    def refuse(number: int) -> str:
        raise ToolException("The warehouse has it")

    cancel = StructuredTool.from_function(
        refuse, name="cancel_order", description="Cancel an order.", handle_tool_error=True
    )
    model = ChatOpenAI(model="gpt-4.1", streaming=True)
    agent, state = create_agent(model, [search, cancel], system_prompt=PROMPT), {"messages": []}
    for question in QUESTIONS:
        state = agent.invoke({"messages": [*state["messages"], ("user", question)]})
    return state


def on_grounded_agent(storage=None, user="ann", steps=STEPS, **options):
    """Return the saved turns. The model is scripted, so it needs no server."""
    from grounded_agent import AgentSquad, GroundedAgent, ToolCall
    from grounded_agent.storage import InMemoryChatStorage
    from grounded_agent.testing import ScriptedModel

    asked = ["DONE" if isinstance(s, str) else ToolCall(s[1], s[2], s[0]) for s in steps]
    agent = GroundedAgent(
        gatherer=ScriptedModel(asked),
        presenter=ScriptedModel([step for step in steps if isinstance(step, str)]),
        tools=[search, cancel_order],
        instructions=PROMPT,
        **{"on_ungrounded": "flag"} | options,
    )
    squad = AgentSquad(agents=[agent], storage=storage or InMemoryChatStorage())

    async def talk():
        for question in QUESTIONS:
            await squad.run(question, user_id=user, session_id="web")
        turns = await squad.storage.fetch_turns(user, "web")
        await squad.storage.close()
        return turns

    return asyncio.run(talk())


def export_spans(file):
    """Return a tracer provider that writes OTLP JSON, a span a line."""
    from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    tracers = TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(FileSpanExporter(file)))
    return tracers


def write_pydantic_ai():
    from pydantic_ai import Agent, InstrumentationSettings

    for file, has_content in (("blank.jsonl", False), ("spans.jsonl", True)):
        tracers = export_spans(file)
        Agent.instrument_all(
            InstrumentationSettings(tracer_provider=tracers, include_content=has_content)
        )
        messages = on_pydantic_ai().all_messages_json()
    Path("messages.json").write_bytes(messages)


def write_openai_agents():
    from agents import set_trace_processors
    from opentelemetry.exporter.otlp.json.file._log_exporter import FileLogExporter
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
    from opentelemetry.instrumentation.genai.openai_agents import OpenAIAgentsInstrumentor
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor

    set_trace_processors([])  # the default one uploads
    for file, content in [*CAPTURES, ("events.jsonl", "EVENT_ONLY")]:
        os.environ[CAPTURE] = content
        tracers, loggers = export_spans(file), LoggerProvider()
        loggers.add_log_record_processor(SimpleLogRecordProcessor(FileLogExporter(file)))
        instrumentors = [OpenAIAgentsInstrumentor(), OpenAIInstrumentor()]
        for instrumentor in instrumentors:
            instrumentor.instrument(tracer_provider=tracers, logger_provider=loggers)
        messages = on_openai_agents().to_input_list()
        for instrumentor in instrumentors:
            instrumentor.uninstrument()
    Path("messages.json").write_text(json.dumps(messages))


def write_langchain():
    from langchain_core.load import dumps
    from langchain_core.messages import messages_to_dict
    from opentelemetry.instrumentation.genai.langchain import LangChainInstrumentor
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    for file, content in CAPTURES:
        os.environ[CAPTURE] = content
        tracers = export_spans(file)
        instrumentors = [LangChainInstrumentor(), OpenAIInstrumentor()]  # both record each call
        for instrumentor in instrumentors:
            instrumentor.instrument(tracer_provider=tracers)
        state = on_langchain()
        for instrumentor in instrumentors:
            instrumentor.uninstrument()
    Path("messages.json").write_text(json.dumps(messages_to_dict(state["messages"])))
    Path("state.json").write_text(dumps(state))
    Path("lines.jsonl").write_text(
        "\n".join(m.model_dump_json() for m in state["messages"]), "utf-8"
    )


def write_grounded_agent():
    from opentelemetry import trace

    from grounded_agent.types.messages import conversation_to_dict

    trace.set_tracer_provider(export_spans("all.jsonl"))
    written = ""
    for file, content in CAPTURES:
        os.environ[CAPTURE] = content
        turns = on_grounded_agent()
        spans = Path("all.jsonl").read_text()
        Path(file).write_text(spans.removeprefix(written))
        written = spans
    messages = conversation_to_dict([message for turn in turns for message in turn.messages])
    Path("messages.json").write_text(json.dumps(messages))
    Path("turns.json").write_text(json.dumps([turn.to_dict() for turn in turns]))


if __name__ == "__main__":
    with Server() as server:
        steps = cycle(
            s if isinstance(s, str) else Answer(calls=[(*s[:2], json.dumps(s[2]))]) for s in STEPS
        )
        server.respond = lambda request: next(steps)
        os.environ |= {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": "dummy"}
        os.environ |= {"LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1"}
        globals()[f"write_{sys.argv[1]}"]()
