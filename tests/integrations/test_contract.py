"""What holds on every framework, for each of its ways to run and to stream."""

import asyncio
import re
from contextvars import ContextVar

import pydantic
import pytest
from support.frameworks import FRAMEWORKS, PROMPT, LangChain, PydanticAI, Seen, call
from support.server import Answer

from grounded_agent import Guard, Objection
from grounded_agent.errors import UngroundedError

pytestmark = pytest.mark.filterwarnings('ignore:`astream_events.version="v3".` is deprecated')

LOOK_UP = Answer(calls=[call("get_price", product="Halo")])
WRONG = Answer(["Good cho", "ice! The Halo co", "sts €7", "9. It is popular."])
RIGHT = Answer(["The Halo costs ", "€89."])
REPAIRED = "Good choice! The Halo costs €89."


def cases(ways, wires=lambda kind, way: kind.WIRES[:1]):
    found = [(k, way, wire) for k in FRAMEWORKS for way in ways(k) for wire in wires(k, way)]
    ids = [f"{kind.__name__}-{way}-{wire}" for kind, way, wire in found]
    return pytest.mark.parametrize(("kind", "way", "wire"), found, ids=ids)


def main_ways(kind):
    return kind.WHOLE[0], "events" if kind is PydanticAI else kind.STREAMED[0]


def wires_of(kind, way):
    """Each provider is tried in one whole and one streamed way."""
    return kind.WIRES if way in main_ways(kind) else kind.WIRES[:1]


every_way = cases(lambda kind: kind.WHOLE + kind.STREAMED, wires_of)
every_stream = cases(lambda kind: kind.STREAMED, wires_of)
every_provider = cases(main_ways, wires_of)
whole_and_streamed = cases(main_ways)


@pytest.fixture
def turn(kind, way, wire, server):
    """Run one turn, and return what the application saw, with the guard's replies."""

    async def run(guard, *answers, question="How much is the Halo?", history=(), **options):
        server.script(*answers)
        async with kind(way, wire, guard, **options) as shop:
            seen = await shop.ask(question, history)
        if shop.is_streamed and not options.get("output"):
            assert "".join(seen.chunks).endswith(seen.output)
        return seen, shop.replies

    return run


@every_way
async def test_a_wrong_value_is_repaired(turn, server):
    seen, [reply] = await turn(Guard(), LOOK_UP, WRONG, RIGHT)

    assert seen.output == reply.text == REPAIRED
    assert "".join(seen.chunks) in ("", REPAIRED)
    assert not re.search("€7|popular|mistake to avoid", seen.everything)
    assert (reply.outcome, reply.rejected[0].text.strip()) == ("repaired", "The Halo costs €79.")
    price = reply.claims[-1]
    assert (REPAIRED[price.start : price.end], price.sources[0].call_id) == ("€89", "c1")
    assert seen.output_tokens == 3 * 7
    draft, repair = server.requests[1:]
    assert (repair.system, repair.items[:-1]) == (draft.system, draft.items)
    assert "Good choice!" in repair.items[-1][1] and "€79" in repair.items[-1][1]


@every_way
async def test_a_false_done_is_repaired(turn):
    tries = Answer(calls=[call("cancel_order", order_id="7")])
    truth = "I could not cancel it."
    seen, [reply] = await turn(
        Guard(), tries, "I have cancelled your order.", truth, question="Cancel order 7"
    )

    assert seen.output == truth and "have cancelled" not in seen.everything
    assert reply.rejected[0].claims[0].rule == "action_failed"
    assert reply.tools[0].error and reply.tools[0].arguments == {"order_id": "7"}


@every_way
async def test_a_judge_objects(turn):
    async def judge(review):
        assert '"price_eur": 89' in review.feed.replace("'", '"')
        return [Objection("waterproof", "The data does not say so.")] * ("proof" in review.text)

    draft = Answer(["The Halo costs €89. ", "It is water", "proof. Enjoy it."])
    seen, [reply] = await turn(Guard(judge=judge), LOOK_UP, draft, "I have no more details.")

    assert seen.output == "The Halo costs €89. I have no more details."
    assert not re.search("water|Enjoy", seen.everything)
    assert [claim.rule for claim in reply.rejected[0].claims if not claim.ok] == ["judge"]


@every_way
async def test_a_true_reply_is_left_byte_for_byte(turn):
    chunks = [
        "Sure 🎧!  The Halo",
        " costs **€8",
        "9**.\r\n\n- Shipping:\t€4.",
        "95\n\n<<a>> ",
        "\n",
    ]
    seen, [reply] = await turn(Guard(), LOOK_UP, Answer(chunks, thinks=True))

    assert seen.output == reply.text == "".join(chunks)
    assert (reply.outcome, seen.output_tokens) == ("grounded", 2 * 7)
    assert [claim.sources[0].origin for claim in reply.claims[-2:]] == ["tool", "prompt"]


@every_stream
@pytest.mark.parametrize("fault", ["cut", "error"])
async def test_the_tail_of_a_broken_stream_is_not_released(kind, way, wire, server, fault):
    errors, seen = [], Seen()
    for guard in (None, Guard()):
        server.script(LOOK_UP, Answer(["Good choice! The Halo costs €8"], fault=fault))
        async with kind(way, wire, guard) as shop:
            with pytest.raises(Exception) as raised:
                await shop.ask("How much?", seen=seen if guard else None)
        errors.append(raised.type)

    assert errors[0] is errors[1]
    assert "€8" not in seen.everything and "Good choice! ".startswith("".join(seen.chunks))


@cases(lambda kind: [w for w in kind.WHOLE + kind.STREAMED if "sync" not in w])
async def test_fifty_users_at_once(kind, way, wire, server):
    def respond(request):
        price = int(re.search(r"\d+", request.items[0][1])[0]) + 1000
        if len(request.items) == 1:
            return Answer(calls=[call("get_price", product=f"Halo{price}")])
        is_wrong = price % 2 and request.items[-1][0] == "output"
        return Answer(["It costs ", f"€{price + 1 if is_wrong else price}."])  # a neighbour's

    async def ask(number):
        user.set(number)
        return await shop.ask(f"How much is item {number}?")

    def on_reply(reply):
        replies[user.get()] = reply

    server.respond, user, replies = respond, ContextVar("user"), {}
    async with kind(way, wire, Guard(), on_reply=on_reply) as shop:
        everyone = await asyncio.gather(*map(ask, range(50)))

    for number, seen in enumerate(everyone):
        assert seen.output == replies[number].text == f"It costs €{1000 + number}."
        assert f"€{1001 + number}" not in seen.everything
        assert replies[number].outcome == ("repaired" if number % 2 else "grounded")


@every_provider
async def test_the_shadow_changes_nothing(turn, server):
    def without_ids(seen):
        pattern = r"[0-9a-f-]{32,}|0x[0-9a-f]+|datetime\.\w+\([^)]*\)|_(at|s|ms)'?[=:] ?[\d.]+"
        # A callback and the stream's reader get their events in either order.
        return sorted(re.sub(pattern, "", repr(one)) for one in (*seen.objects, seen.history))

    plain, _ = await turn(None, LOOK_UP, WRONG)
    seen, [reply] = await turn(Guard(on_ungrounded="flag", show_working=True), LOOK_UP, WRONG)

    assert (seen.chunks, seen.output) == (plain.chunks, "".join(WRONG.text))
    assert without_ids(seen) == without_ids(plain)
    bodies = [request.body | {"prompt_cache_key": ""} for request in server.requests]
    assert re.sub("[0-9a-f]{32}", "", repr(bodies[:2])) == re.sub(
        "[0-9a-f]{32}", "", repr(bodies[2:])
    )
    assert reply.outcome == "flagged"
    assert [claim.text for claim in reply.claims if not claim.ok] == ["€79"]


@every_provider
async def test_workings_stay_out_of_the_text_and_the_history(turn, server):
    draft = Answer(["With shipping it is <", "<89 + 4.", "95>>€93.95. Any", "thing else?"])
    seen, [reply] = await turn(Guard(show_working=True), LOOK_UP, draft)

    assert seen.output == "With shipping it is €93.95. Anything else?"
    assert "<<" not in seen.everything and "89 +" not in seen.everything
    assert reply.claims[-1].working == "89 + 4.95"
    assert server.requests[1].system.startswith(PROMPT) and "<<" in server.requests[1].system


@whole_and_streamed
async def test_the_examples_of_workings_are_no_evidence(turn):
    _, [reply] = await turn(Guard(show_working=True), "It costs $12.99.", "I do not know.")
    assert reply.outcome == "repaired"


@every_provider
@pytest.mark.parametrize("max_repairs", [0, 1])
async def test_a_call_runs_although_the_text_before_it_fails(turn, server, max_repairs):
    cancel = call("cancel_order", order_id="1042")
    early = Answer(["I have cancelled ", "it already."], [cancel], thinks=True)
    guard = Guard(max_repairs=max_repairs)
    seen, replies = await turn(guard, early, "I have cancelled it.", question="Cancel order 1042")

    assert seen.output == "I have cancelled it." and "already" not in seen.everything
    assert [(r.text, len(r.rejected)) for r in replies] == [("", 1), (seen.output, 0)]
    assert ("call", "c1", "cancel_order", {"order_id": "1042"}) in server.requests[1].items
    assert "already" not in repr(server.requests[1].body)


@every_provider
async def test_true_text_before_a_call_keeps_its_place(turn, server):
    seen, replies = await turn(Guard(), Answer(["Let me ", "look."], LOOK_UP.calls), RIGHT)

    assert [reply.text for reply in replies] == ["Let me look.", seen.output]
    assert [item[0] for item in server.requests[1].items] == ["user", "assistant", "call", "output"]


@every_provider
async def test_a_repair_runs_no_tool_and_the_fallback_ends_the_reply(turn, server):
    acts = Answer(calls=[call("cancel_order", "c2", order_id="1042")])
    seen, [reply] = await turn(Guard(), LOOK_UP, "The Halo costs €79.", acts)

    assert seen.output == "Here is what I can confirm:\n\n- Halo: price €89.00"
    assert (reply.outcome, len(server.requests)) == ("fallback", 3)
    assert not re.search(r"€79|\b1042\b", seen.everything)  # ids are random hex


@whole_and_streamed
async def test_the_fallback_says_that_a_failed_action_was_not_done(turn):
    tries = Answer(calls=[call("cancel_order", order_id="7")])
    guard = Guard(max_repairs=0)
    seen, _ = await turn(guard, tries, "I have cancelled your order.", question="Cancel order 7")
    assert seen.output == "Sorry, that did not work, and it was not done."


@whole_and_streamed
async def test_an_action_with_no_call_fails(turn):
    _, [reply] = await turn(Guard(), "I have cancelled your order.", "Shall I?", question="Cancel")
    assert "cancel_order" in reply.rejected[0].claims[0].reason


@every_provider
async def test_the_next_turn_reads_the_released_text_and_the_earlier_results(turn, server):
    first, _ = await turn(Guard(), LOOK_UP, WRONG, RIGHT)
    _, [reply] = await turn(
        Guard(), "Yes, €79.", "It is €89.", history=first.history, question="So?"
    )

    assert (reply.text, reply.outcome) == ("It is €89.", "repaired")
    assert reply.claims[0].sources[0].call_id == "c1"
    assert server.requests[3].items[-2:] == [("assistant", REPAIRED), ("user", "So?")]


@whole_and_streamed
async def test_a_value_that_the_shadow_let_through_is_no_evidence_later(turn):
    shadow = Guard(on_ungrounded="flag")
    first, _ = await turn(shadow, LOOK_UP, WRONG)
    _, [reply] = await turn(shadow, "The Halo costs €79.", history=first.history, question="So?")
    assert reply.outcome == "flagged"


@whole_and_streamed
async def test_raise(turn):
    with pytest.raises(UngroundedError) as raised:
        await turn(Guard(on_ungrounded="raise"), LOOK_UP, WRONG)
    assert [claim.text for claim in raised.value.claims] == ["€79"]


@whole_and_streamed
async def test_off(turn):
    seen, replies = await turn(Guard(on_ungrounded="off"), LOOK_UP, WRONG)
    assert (seen.output, replies) == ("".join(WRONG.text), [])


@whole_and_streamed
@pytest.mark.parametrize("mode", ["repair", "flag"])
async def test_a_failing_callback_costs_no_reply(turn, caplog, mode):
    async def on_reply(reply):
        raise RuntimeError("The log is full")

    seen, _ = await turn(Guard(on_ungrounded=mode), LOOK_UP, RIGHT, on_reply=on_reply)
    assert seen.output == "The Halo costs €89." and "The log is full" in caplog.text


class Offer(pydantic.BaseModel):
    price: int


@whole_and_streamed
async def test_structured_output_is_not_checked(kind, way, wire, server):
    def respond(request):
        if tool := next(
            (name for name in request.tools if name in ("final_result", "Offer")), None
        ):
            return Answer(calls=[call(tool, price=79)])
        return '{"price": 79}'

    server.respond = respond
    async with kind(way, wire, Guard(), output=Offer) as shop:
        seen = await shop.ask("How much?")
    assert (seen.output, shop.replies) == (Offer(price=79), [])


@cases(lambda kind: main_ways(kind) if kind in (PydanticAI, LangChain) else (), wires_of)
async def test_a_value_that_the_token_limit_may_have_cut_is_not_released(turn):
    cut = Answer(["Good choice! The Halo costs €89"], stop="length")
    seen, [reply] = await turn(Guard(), LOOK_UP, cut)
    assert (seen.output.strip(), reply.truncated) == ("Good choice!", True)


@cases(lambda kind: [way for way in kind.STREAMED if way not in ("stream", "stream_sync")])
async def test_a_sentence_goes_out_at_once_and_a_user_who_leaves_ends_the_request(
    kind, way, wire, server
):
    class Waiting(Seen):
        def add(self, thing, text=None):
            super().add(thing, text)
            if text:
                has_text.set()

    has_text, seen = asyncio.Event(), Waiting()
    server.script(LOOK_UP, Answer(["The Halo costs €89. It is"], fault="stall"))
    async with kind(way, wire, Guard()) as shop:
        asking = asyncio.create_task(shop.ask("How much?", seen=seen))
        await asyncio.wait_for(has_text.wait(), 25)
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)
        assert await asyncio.to_thread(server.client_left.wait, 25)
    assert "".join(seen.chunks).strip() == "The Halo costs €89."
