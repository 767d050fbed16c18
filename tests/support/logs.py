"""One conversation, held on each framework, so that tests read what the real libraries write.

Run as a program, it writes that framework's spans, since a tracer provider is set once a process:

    python -m support.logs FRAMEWORK FILE
"""

import asyncio
import json
import sys

from support.server import Answer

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


def script(server):
    server.script(
        *(s if isinstance(s, str) else Answer(calls=[(*s[:2], json.dumps(s[2]))]) for s in STEPS)
    )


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


def on_openai_agents(*, is_traced=False):
    from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool
    from openai import AsyncOpenAI

    async def talk():
        tools, history = [function_tool(search), function_tool(cancel_order)], []
        async with AsyncOpenAI() as client:
            model = OpenAIChatCompletionsModel("gpt-5.5", client)
            agent = Agent("Shop", instructions=PROMPT, model=model, tools=tools)
            for question in QUESTIONS:
                asked = [*history, {"role": "user", "content": question}]
                config = RunConfig(tracing_disabled=not is_traced)
                result = Runner.run_streamed(agent, asked, run_config=config)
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


def write_spans(framework, file):
    from opentelemetry import _logs, trace
    from opentelemetry.exporter.otlp.json.file._log_exporter import FileLogExporter
    from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    tracers, loggers = TracerProvider(), LoggerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(FileSpanExporter(file)))
    loggers.add_log_record_processor(SimpleLogRecordProcessor(FileLogExporter(file)))
    trace.set_tracer_provider(tracers)
    _logs.set_logger_provider(loggers)
    if framework == "langchain":
        from opentelemetry.instrumentation.genai.langchain import LangChainInstrumentor

        LangChainInstrumentor().instrument()
        on_langchain()
    elif framework == "openai-agents":
        from agents import set_trace_processors
        from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
        from opentelemetry.instrumentation.genai.openai_agents import OpenAIAgentsInstrumentor

        set_trace_processors([])
        OpenAIAgentsInstrumentor().instrument()
        OpenAIInstrumentor().instrument()
        on_openai_agents(is_traced=True)
    elif framework == "pydantic-ai":
        from pydantic_ai import Agent

        Agent.instrument_all()
        on_pydantic_ai()
    else:
        on_grounded_agent()


if __name__ == "__main__":
    write_spans(*sys.argv[1:])
