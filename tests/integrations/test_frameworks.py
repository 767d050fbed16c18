"""What only one framework has."""

import json

import agents
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic_ai.models.function import FunctionModel
from support.complete_wires import WIRES
from support.frameworks import TOOLS, LangChain, OpenAIAgents, PydanticAI, call, cancel_order
from support.server import Answer, Failure, Raw
from support.wires import sse

from grounded_agent import Guard
from grounded_agent.errors import ConfigurationError
from grounded_agent.integrations.langchain import GuardedChatModel, GuardMiddleware
from grounded_agent.integrations.openai_agents import GuardedModel, GuardedProvider
from grounded_agent.integrations.pydantic_ai import GuardCapability

LOOK_UP = Answer(calls=[call("get_price", product="Halo")])
CANCEL = Answer(calls=[call("cancel_order", order_id="1042")])


def raw(events):
    return Raw(b"".join(map(sse, events)))


def with_hosted_tool(price):
    """Anthropic's stream of a text, a call that it runs itself, and a text with a citation."""
    start, *_, stop, end = WIRES["/messages"].events(Answer(["x"]))
    use = {"id": "s1", "name": "price", "server_name": "shop", "input": {}}
    result = {"tool_use_id": "s1", "is_error": False, "content": [{"type": "text", "text": "€89"}]}
    cited = {"cited_text": "Halo", "url": "https://a.example", "title": "A", "encrypted_index": "e"}
    citation = {
        "type": "citations_delta",
        "citation": {"type": "web_search_result_location"} | cited,
    }
    texts = [
        {"type": "text_delta", "text": t} for t in ("It costs ", f"€{price}.", " Nice", " one.")
    ]
    blocks = [
        ({"type": "mcp_tool_use", **use}, []),
        ({"type": "mcp_tool_result", **result}, []),
        ({"type": "text", "text": ""}, [citation, *texts[:2]]),
        ({"type": "text", "text": ""}, texts[2:]),
    ]
    events = [start]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        events.append({"type": "content_block_stop", "index": index})
    return raw([*events, stop, end])


@pytest.mark.parametrize(("kind", "way"), [(PydanticAI, "events"), (LangChain, "astream")])
async def test_a_hosted_tool_is_evidence_and_a_true_text_keeps_its_parts(server, kind, way):
    async def ask(guard, *answers):
        server.script(*answers)
        async with kind(way, "anthropic", guard) as shop:
            seen = await shop.ask("How much?")
        last = seen.history[-1]
        parts = last.parts if kind is PydanticAI else last.content
        return seen, parts[2:], shop.replies

    _, plain, _ = await ask(None, with_hosted_tool(89))
    seen, parts, [reply] = await ask(Guard(), with_hosted_tool(89))
    assert parts == plain and len(parts) == 2 and "a.example" in repr(parts[0])
    assert ("".join(seen.chunks), reply.outcome) == ("It costs €89. Nice one.", "grounded")

    seen, *_ = await ask(Guard(), with_hosted_tool(79), "It costs €89.")
    assert seen.output == "It costs €89." and "€79" not in seen.everything


@pytest.mark.parametrize(
    ("kind", "way"),
    [(PydanticAI, "events"), (OpenAIAgents, "run_streamed"), (LangChain, "astream")],
)
async def test_logprobs_do_not_spell_out_rejected_text(server, kind, way):
    events = list(WIRES["/chat/completions"].events(Answer(["Hello! It is", " €79", "."])))
    for choice in (event["choices"][0] for event in events[1:4]):
        token = {
            "token": choice["delta"]["content"],
            "logprob": -1,
            "top_logprobs": [],
            "bytes": [],
        }
        choice["logprobs"] = {"content": [token]}
    server.script(LOOK_UP, raw(events), "It is €89.")
    async with kind(way, "chat", Guard()) as shop:
        seen = await shop.ask("How much?")
    assert seen.output == "Hello! It is €89." and "€79" not in seen.everything


@pytest.mark.parametrize("wire", PydanticAI.WIRES)
async def test_run_stream_goes_past_a_text_that_was_dropped(server, wire):
    server.script(Answer(["I have cancelled it."], CANCEL.calls), "It is cancelled.")
    async with PydanticAI("stream_text", wire, Guard()) as shop:
        assert (await shop.ask("Cancel order 1042")).output == "It is cancelled."


@pytest.mark.parametrize("how", ["cancel", "leave"])
async def test_a_pydantic_ai_stream_that_is_stopped_stores_only_released_text(server, how):
    server.script(LOOK_UP, Answer(["Good choice! It costs €8"], fault="stall"))
    async with PydanticAI("stream_text", "chat", Guard()) as shop:
        async with shop.agent.run_stream("How much?") as result:
            async for _ in result.stream_text(delta=True):
                if how == "leave":
                    break
                await result.cancel()
        assert result.response.text.strip() == "Good choice!"
        assert "€8" not in repr(result.all_messages()).replace("€89", "")
    assert len(server.requests) == 2


async def test_a_denied_call_on_pydantic_ai(server):
    server.script(CANCEL, "I have cancelled it.", "It was not cancelled.")
    replies = []
    async with pydantic_ai.Agent(
        "openai-chat:m",
        tools=[pydantic_ai.Tool(cancel_order, requires_approval=True)],
        output_type=[str, pydantic_ai.DeferredToolRequests],
        capabilities=[GuardCapability(on_reply=replies.append)],
    ) as agent:
        paused = await agent.run("Cancel order 1042")
        denial = pydantic_ai.DeferredToolResults(approvals={"c1": False})
        result = await agent.run(
            message_history=paused.all_messages(), deferred_tool_results=denial
        )
    assert result.output == "It was not cancelled."
    assert replies[0].tools[0].approval == "refused"


@pytest.mark.parametrize(
    ("answers", "goes_on"), [(["Hello."], True), (["It is €79.", "Hello."], False)]
)
async def test_pydantic_ai_does_not_go_on_from_a_rejected_response(server, answers, goes_on):
    server.script(*answers, "Goodbye.")
    settings = {"openai_previous_response_id": "auto"}
    async with pydantic_ai.Agent(
        "openai-responses:m", model_settings=settings, capabilities=[GuardCapability()]
    ) as agent:
        await agent.run("Bye", message_history=(await agent.run("Price?")).all_messages())
    assert ("previous_response_id" in server.requests[-1].body) == goes_on


async def test_text_is_checked_where_it_is_one_of_the_output_types():
    def model(messages, info):
        return pydantic_ai.ModelResponse([pydantic_ai.TextPart("It costs €79.")])

    capabilities = [GuardCapability(Guard(max_repairs=0))]
    agent = pydantic_ai.Agent(
        FunctionModel(model), output_type=[str, int], capabilities=capabilities
    )
    assert (await agent.run("How much?")).output == "Sorry, I can't confirm that."


async def test_the_feedback_of_a_pydantic_ai_validator_begins_no_turn(server):
    server.script(CANCEL, "Fine.", "You get €79 back.", "Hello.")
    replies = []
    guard = GuardCapability(Guard(max_repairs=0), on_reply=replies.append)
    agent = pydantic_ai.Agent("openai-chat:m", tools=TOOLS, capabilities=[guard])

    @agent.output_validator
    def says_more(text):
        if text == "Fine.":
            raise pydantic_ai.ModelRetry("Say more.")
        return text

    async with agent:
        result = await agent.run("Cancel order 1042")
        await agent.run("Hi", message_history=result.all_messages())
    assert [[tool.name for tool in reply.tools] for reply in replies] == [
        ["cancel_order"],
        ["cancel_order"],
        [],
    ]
    assert result.output == "Sorry, I can't confirm that."


@pytest.fixture
async def provider(server):
    async with openai.AsyncOpenAI(max_retries=0) as client:
        yield agents.OpenAIProvider(openai_client=client)


async def test_the_provider_guards_a_handoff_and_keeps_the_default_settings(server, provider):
    desk = agents.Agent("Desk", model="gpt-5.5", tools=[agents.function_tool(TOOLS[0])])
    triage = agents.Agent("Triage", model="gpt-5.5", handoffs=[desk])
    handoff = Answer(calls=[call("transfer_to_desk", "h1")])
    server.script(handoff, LOOK_UP, "It is €79.", handoff, LOOK_UP, "It is €79.", "It is €89.")
    session = agents.SQLiteSession("a")
    await agents.Runner.run(triage, "Price?", run_config=agents.RunConfig(model_provider=provider))
    config = agents.RunConfig(model_provider=GuardedProvider(provider=provider))
    result = await agents.Runner.run(triage, "Price?", run_config=config, session=session)
    stored = json.dumps(await session.get_items(), ensure_ascii=False)
    session.close()

    assert "€89" in stored and "€79" not in stored
    assert result.context_wrapper.usage.requests == 4
    plain, guarded = (server.requests[at].body for at in (0, 3))
    assert plain["reasoning"] and plain == guarded


async def test_a_streamed_repair_counts_as_a_request(server, provider):
    server.script("It is €79.", "I do not know.")
    result = agents.Runner.run_streamed(
        agents.Agent("Shop", model=GuardedModel(provider.get_model("m"))), "Price?"
    )
    async for _ in result.stream_events():
        pass
    usage = result.context_wrapper.usage
    assert (usage.requests, usage.input_tokens_details.cached_tokens) == (2, 10)


@pytest.mark.parametrize("left_out", ["output_text.delta", "output_text.", "output_"])
async def test_a_server_that_sends_no_deltas_is_gated(server, left_out):
    events = WIRES["/responses"].events(Answer(["Hello! It is €79."]))
    server.script(LOOK_UP, raw(e for e in events if left_out not in e["type"]), "It is €89.")
    async with OpenAIAgents("run_streamed", "responses", Guard()) as shop:
        seen = await shop.ask("How much?")
    assert seen.output == "Hello! It is €89." and "€79" not in seen.everything


async def test_a_repair_is_kept_although_each_event_has_another_id(server):
    events = json.loads(
        json.dumps(list(WIRES["/responses"].events(Answer(["Hi! It is", " €79."]))))
    )
    for number, event in enumerate(events):
        if "item_id" in event:
            event["item_id"] = f"m{number}"
        for item in [event.get("item", {}), *event.get("response", {}).get("output", [])]:
            item["id"] = f"m{number}"
    server.script(LOOK_UP, raw(events), "It is €89.")
    async with OpenAIAgents("run_streamed", "responses", Guard()) as shop:
        seen = await shop.ask("How much?")
    assert seen.output == "".join(seen.chunks) == "Hi! It is €89."
    assert "€79" not in seen.everything


async def test_a_conversation_on_the_server_is_refused_but_not_in_the_shadow(
    server, provider, caplog
):
    async def run(mode):
        model = GuardedModel(provider.get_model("m"), Guard(on_ungrounded=mode))
        return await agents.Runner.run(agents.Agent("Shop", model=model), "Hi", conversation_id="c")

    server.script("It is €79.")
    with pytest.raises(ConfigurationError, match="Use a Session"):
        await run("repair")
    assert (await run("flag")).final_output == "It is €79." and "unchecked" in caplog.text


def test_a_model_name_is_sent_to_the_provider():
    with pytest.raises(ConfigurationError, match="GuardedProvider"):
        GuardedModel("gpt-5.5")


def fake(*texts, **options):
    return GenericFakeChatModel(messages=iter(texts), **options)


@pytest.mark.parametrize(
    "dress",
    [
        lambda model: model.bind(stop=["x"]).with_config(tags=["shop"]),
        lambda model: model.with_retry(),
        lambda model: fake().with_fallbacks([model]),
    ],
)
async def test_the_middleware_reaches_a_model_beneath_bindings(dress, caplog):
    agent = create_agent(dress(fake("It is €79.", "No idea.")), middleware=[GuardMiddleware()])
    # The sync way, though an event loop is running, as it is in a notebook.
    assert agent.invoke({"messages": "Price?"})["messages"][-1].text == "No idea."
    assert not caplog.text


@pytest.mark.parametrize("is_last", [True, False])
def test_middleware_that_replaces_the_guarded_model_is_reported(is_last, caplog):
    middleware = [ModelFallbackMiddleware(fake("It is €79.", "No idea.")), GuardMiddleware()]
    agent = create_agent(fake(), middleware=middleware if is_last else middleware[::-1])
    text = agent.invoke({"messages": "Price?"})["messages"][-1].text
    assert (text == "No idea.") == is_last == ("Put GuardMiddleware last" not in caplog.text)


def test_a_cache_does_not_carry_a_reply_from_the_shadow_past_the_guard():
    model = fake("It is €79.", "It is €79.", "No idea.", cache=InMemoryCache())
    shadow = GuardedChatModel(model, Guard(on_ungrounded="flag"))
    texts = [one.invoke("Price?").text for one in (shadow, *[GuardedChatModel(model)] * 2)]
    assert texts == ["It is €79.", "No idea.", "No idea."]


@pytest.mark.parametrize("way", ["ainvoke", "astream"])
async def test_langchain_counts_each_token_once(server, way):
    server.script(LOOK_UP, "It is €79.", "It is €89.")
    async with LangChain(way, "chat", Guard()) as shop:
        with get_usage_metadata_callback() as counted:
            await shop.ask("How much?")
    assert counted.usage_metadata["m"]["output_tokens"] == 3 * 7


def test_a_bound_model_is_refused():
    with pytest.raises(ConfigurationError, match="nothing bound"):
        GuardedChatModel(fake().bind(stop=["x"]))


@pytest.mark.parametrize(
    "result",
    [
        [{"type": "text", "text": "price: 89"}, {"type": "text", "text": "2 in stock"}],
        ["price: 89", "2 in stock"],
        [{"type": "text", "text": "Found one."}, {"type": "json", "json": {"price_eur": 89}}],
    ],
)
def test_each_block_of_a_langchain_result_is_evidence_on_its_own(result):
    messages = [HumanMessage("Price?"), ToolMessage(result, tool_call_id="c1")]
    model = GuardedChatModel(fake("It is €892.", "It is €89."))
    assert model.invoke(messages).text == "It is €89."


@pytest.mark.parametrize(("mode", "count"), [("repair", 1), ("flag", 2)])
def test_no_second_choice_goes_out_unchecked(mode, count):
    texts = ["Hello.", "It is €79."]

    class TwoChoices(GenericFakeChatModel):
        def _generate(self, *args, **kwargs):
            return ChatResult(generations=[ChatGeneration(message=AIMessage(t)) for t in texts])

    model = GuardedChatModel(TwoChoices(messages=iter(())), Guard(on_ungrounded=mode))
    [choices] = model.generate([[HumanMessage("Hi")]]).generations
    assert [choice.text for choice in choices] == texts[:count]


@pytest.mark.parametrize(
    ("kind", "way"), [(PydanticAI, "run"), (OpenAIAgents, "run"), (LangChain, "ainvoke")]
)
async def test_the_error_of_a_repair_is_the_framework_s_own(server, kind, way):
    server.script(LOOK_UP, "It is €79.", Failure(400, "No such model"))
    async with kind(way, "chat", Guard()) as shop:
        with pytest.raises(Exception, match="No such model") as raised:
            await shop.ask("How much?")
    assert not raised.type.__module__.startswith("grounded_agent") and not shop.replies
