"""One shop on each framework, and each way that the framework has to run it.

`Shop.ask` fills a `Seen` with what an application would get, so one test can hold them all.
"""

import asyncio
import json
import ssl
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import agents
import anthropic
import openai
import pydantic_ai
from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_anthropic import ChatAnthropic
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic_ai.messages import PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta

from grounded_agent.integrations.langchain import GuardedChatModel, GuardMiddleware
from grounded_agent.integrations.openai_agents import GuardedModel, GuardedProvider
from grounded_agent.integrations.pydantic_ai import GuardCapability

agents.set_tracing_disabled(True)

TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # so that no client spends time loading certificates
PROMPT = "You work in a shop. Shipping costs €4.95."


def get_price(product: str) -> dict:
    """Look up a price."""
    return {"name": product, "price_eur": int(product[4:] or 89)}


def cancel_order(order_id: str) -> dict:
    """Cancel an order."""
    if order_id != "1042":
        raise pydantic_ai.ModelRetry("The warehouse has it")
    return {"order_id": order_id, "status": "cancelled"}


TOOLS = [get_price, cancel_order]


@dataclass
class Seen:
    chunks: list[str] = field(default_factory=list)
    """The text as it was streamed."""
    objects: list = field(default_factory=list)
    """Each event and result that the framework handed out."""
    output: object = None
    history: list = field(default_factory=list)
    output_tokens: int = 0

    def add(self, thing, text=None):
        self.objects.append(thing)
        if text:
            self.chunks.append(str(text))

    @property
    def everything(self):
        return repr([self.chunks, self.objects, self.output, self.history])


class Shop(AsyncExitStack):
    def __init__(self, way, wire, guard, **options):
        """With no guard, it is the framework's own agent. `output` is a class to answer with."""
        super().__init__()
        self.way, self.wire, self.guard, self.replies = way, wire, guard, []
        self.on_reply = options.get("on_reply", self.replies.append)
        self.output, self.is_streamed = options.get("output"), way in self.STREAMED

    async def ask(self, question, history=(), seen=None):
        seen = seen or Seen()
        await self._ask(question, list(history), seen)
        return seen


class PydanticAI(Shop):
    WHOLE = ("run", "run_sync", "iter")
    STREAMED = ("stream_text", "stream_output", "stream_sync", "events", "handler", "iter_stream")
    WIRES = ("chat", "responses", "anthropic")

    async def __aenter__(self):
        name = {"chat": "openai-chat:m", "responses": "openai-responses:m"}
        guards = [GuardCapability(self.guard, on_reply=self.on_reply)] if self.guard else []
        self.agent = pydantic_ai.Agent(
            name.get(self.wire, "anthropic:claude-haiku-5-5"),
            instructions=PROMPT,
            tools=TOOLS,
            output_type=self.output or str,
            capabilities=guards,
        )
        if "sync" not in self.way:
            await self.enter_async_context(self.agent)
        return self

    async def _ask(self, question, history, seen):
        agent, options = self.agent, {"message_history": history}

        async def read(events):
            async for event in events:
                text = None
                if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                    text = event.part.content
                elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                    text = event.delta.content_delta
                seen.add(event, text)

        def in_own_loop():
            with asyncio.Runner() as runner:  # the framework takes the thread's loop
                runner.run(agent.__aenter__())
                try:
                    if self.way == "run_sync":
                        result = agent.run_sync(question, **options)
                        return result, result.output
                    with agent.run_stream_sync(question, **options) as result:
                        for text in result.stream_text(delta=True):
                            seen.add(text, text)
                        return result, result.get_output()
                finally:
                    runner.run(agent.__aexit__(None, None, None))

        if "sync" in self.way:
            result, seen.output = await asyncio.to_thread(in_own_loop)
        elif self.way in ("stream_text", "stream_output"):
            async with agent.run_stream(question, **options) as result:
                if self.way == "stream_text":
                    async for text in result.stream_text(delta=True):
                        seen.add(text, text)
                else:
                    async for text in result.stream_output(debounce_by=None):
                        seen.add(text, text.removeprefix("".join(seen.chunks)))
                seen.output = await result.get_output()
        else:
            if self.way == "events":
                async with agent.run_stream_events(question, **options) as events:
                    await read(events)
                result = seen.objects[-1].result
            elif self.way.startswith("iter"):
                async with agent.iter(question, **options) as run:
                    async for node in run:
                        if self.way == "iter_stream" and agent.is_model_request_node(node):
                            async with node.stream(run.ctx) as events:
                                await read(events)
                        elif agent.is_call_tools_node(node):
                            seen.add(node.model_response)
                result = run.result
            else:
                handler = (lambda _, events: read(events)) if self.way == "handler" else None
                result = await agent.run(question, event_stream_handler=handler, **options)
            seen.output = result.output
        seen.history, seen.output_tokens = result.all_messages(), result.usage.output_tokens


class OpenAIAgents(Shop):
    WHOLE = ("run", "run_sync", "provider")
    STREAMED = ("run_streamed", "provider_streamed")
    WIRES = ("responses", "chat")

    async def __aenter__(self):
        self.client = openai.AsyncOpenAI(
            max_retries=0, http_client=openai.DefaultAsyncHttpxClient(verify=TLS)
        )
        if self.way != "run_sync":
            await self.enter_async_context(self.client)
        responses = self.wire == "responses"
        provider = agents.OpenAIProvider(openai_client=self.client, use_responses=responses)
        model = "m" if self.way.startswith("provider") else provider.get_model("m")
        if self.guard and model == "m":
            provider = GuardedProvider(self.guard, on_reply=self.on_reply, provider=provider)
        elif self.guard:
            model = GuardedModel(model, self.guard, on_reply=self.on_reply)
        tools = [agents.function_tool(tool) for tool in TOOLS]
        self.agent = agents.Agent(
            "Shop", instructions=PROMPT, model=model, tools=tools, output_type=self.output
        )
        self.config = agents.RunConfig(model_provider=provider)
        return self

    async def _ask(self, question, history, seen):
        asked = self.agent, [*history, {"role": "user", "content": question}]

        def in_own_loop():
            with asyncio.Runner() as runner:
                try:
                    return agents.Runner.run_sync(*asked, run_config=self.config)
                finally:
                    runner.run(self.client.close())

        if self.is_streamed:
            result = agents.Runner.run_streamed(*asked, run_config=self.config)
            async for event in result.stream_events():
                data = event.data if event.type == "raw_response_event" else None
                is_text = data and data.type == "response.output_text.delta"
                item = event.item.raw_item if event.type == "run_item_stream_event" else None
                seen.add(data or item, is_text and data.delta)
        elif self.way == "run_sync":
            result = await asyncio.to_thread(in_own_loop)
        else:
            result = await agents.Runner.run(*asked, run_config=self.config)
        seen.add(result.raw_responses)
        seen.output, seen.history = result.final_output, result.to_input_list()
        seen.output_tokens = result.context_wrapper.usage.output_tokens


class Listener(BaseCallbackHandler):
    run_inline = True

    def __init__(self, seen):
        self.seen = seen

    def on_llm_new_token(self, token, **kwargs):
        self.seen.add(token)

    def on_llm_end(self, response, **kwargs):
        self.seen.add(response)


class LangChain(Shop):
    WHOLE = ("ainvoke", "invoke", "graph")
    STREAMED = ("astream", "stream", "events_v2", "events_v3", "graph_stream")
    WIRES = ("chat", "responses", "anthropic")

    async def __aenter__(self):
        if self.wire == "anthropic":
            # Its own client would share a connection pool with those of other event loops.
            client = await self.enter_async_context(anthropic.DefaultAsyncHttpxClient(verify=TLS))
            model = ChatAnthropic(
                model="claude-haiku-5-5", max_tokens=500, max_retries=0, http_async_client=client
            )
        else:
            model = ChatOpenAI(
                model="m",
                use_responses_api=self.wire == "responses",
                stream_usage=True,
                require_finish_signal=True,  # as it is for OpenAI's own address
                max_retries=0,
                http_client=self.enter_context(openai.DefaultHttpxClient(verify=TLS)),
                http_async_client=await self.enter_async_context(
                    openai.DefaultAsyncHttpxClient(verify=TLS)
                ),
            )
        if self.way.startswith("graph"):
            self.agent = self._graph(model)
            return self
        guards = [GuardMiddleware(self.guard, on_reply=self.on_reply)] if self.guard else []
        middleware = [ToolErrorMiddleware(lambda error, _: str(error)), *guards]
        self.agent = create_agent(
            model, TOOLS, system_prompt=PROMPT, middleware=middleware, response_format=self.output
        )
        return self

    def _graph(self, model):
        model = GuardedChatModel(model, self.guard, on_reply=self.on_reply) if self.guard else model
        bound = model.bind_tools(TOOLS)

        async def answer(state):
            return {"messages": [await bound.ainvoke([SystemMessage(PROMPT), *state["messages"]])]}

        graph = StateGraph(MessagesState)
        graph.add_node(answer).add_node(ToolNode(TOOLS, handle_tool_errors=True))
        graph.add_edge(START, "answer").add_edge("tools", "answer")
        return graph.add_conditional_edges("answer", tools_condition).compile()

    async def _ask(self, question, history, seen):
        agent, state = self.agent, {}
        asked = {"messages": [*history, ("user", question)]}, {"callbacks": [Listener(seen)]}
        modes = ["messages", "values"]

        def read(mode, data):
            is_text = mode == "messages" and isinstance(data[0], AIMessage)
            seen.add(data, is_text and data[0].text)
            state.update(data if mode == "values" else {})

        if self.way in ("ainvoke", "graph"):
            state = await agent.ainvoke(*asked)
        elif self.way == "invoke":
            state = await asyncio.to_thread(agent.invoke, *asked)
        elif self.way == "stream":
            await asyncio.to_thread(
                lambda: [read(*event) for event in agent.stream(*asked, stream_mode=modes)]
            )
        elif self.way == "events_v2":
            async for event in agent.astream_events(*asked, version="v2"):
                is_text = event["event"] == "on_chat_model_stream"
                seen.add(event["data"], is_text and event["data"]["chunk"].text)
            state = event["data"]["output"]
        elif self.way == "events_v3":
            async with await agent.astream_events(*asked, version="v3") as run:
                async for message in run.messages:
                    async for text in message.text:
                        seen.add(text, text)
                state = await run.output()
        else:
            async for event in agent.astream(*asked, stream_mode=modes):
                read(*event)
        seen.history = state["messages"]
        seen.output = state.get("structured_response") or str(seen.history[-1].text)
        usages = (getattr(message, "usage_metadata", None) for message in seen.history)
        seen.output_tokens = sum(usage["output_tokens"] for usage in usages if usage)


FRAMEWORKS = (PydanticAI, OpenAIAgents, LangChain)


def call(name, id="c1", **arguments):
    return id, name, json.dumps(arguments)
