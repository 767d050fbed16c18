"""A reply's Markdown stays whole through a failure, in any chunks, with a judge or without."""

import random

import pytest

from grounded_agent import Fallback, Guard, Objection, UngroundedError

PRODUCTS = [{"name": "Drift", "price_eur": 59}, {"name": "Halo", "price_eur": 89}]
TOOLS = [{"name": "search", "arguments": {}, "result": PRODUCTS}]
HEAD = "We have these:\n\n| Name | Price |\n|---|---|\n"
DRIFT, HALO, WRONG = "| Drift | €59 |\n", "| Halo | €89 |\n", "| Drift | €49 |\n"
BOTH = f"{Fallback.intro}\n\n- Drift: price €59.00\n- Halo: price €89.00"
REST = f"{Fallback.intro}\n\n- Halo: price €89.00"
NINE = "".join(f"{number}. Good\n" for number in range(1, 9)) + "9. Drift: €59\n"


async def agrees(review):
    return []


def writer(attempts, seed=None):
    attempts, chance = iter(attempts), random.Random(seed)

    async def write(note):
        text = next(attempts)
        while text:
            size = len(text) if seed is None else chance.randint(1, seed)
            yield text[:size]
            text = text[size:]

    return write


@pytest.mark.parametrize("judge", [None, agrees])
@pytest.mark.parametrize(
    ("attempts", "text"),
    [
        ([HEAD + DRIFT + HALO], HEAD + DRIFT + HALO),
        (["Ask me about these:"], "Ask me about these:"),
        (["**Yes! It is €59.** Enjoy."], "**Yes! It is €59.** Enjoy."),
        ([HEAD + WRONG], BOTH),
        (["Name | Price\n---|---\nDrift | €49\n"], BOTH),
        (["## Prices\n\n**Wireless**\n- Drift: €49\n"], BOTH),
        (["Here you go: 🎧\n1. **Drift**:\n   - €49\n"], BOTH),
        (["**Good news! The Drift is €49.**"], BOTH),
        (["```text\nDrift €49\n```"], BOTH),
        ([HEAD + DRIFT + "| Halo | €79 |\n"], f"{HEAD}{DRIFT}\n{REST}"),
        (["```\nDrift €59\nHalo €79\n```"], f"```\nDrift €59\n```\n\n{REST}"),
        (["Hello.\n\n" + HEAD + WRONG], f"Hello.\n\n{BOTH}"),
        ([HEAD + WRONG, HEAD + DRIFT + HALO], HEAD + DRIFT + HALO),
        ([HEAD + WRONG, HEAD], BOTH),
        ([HEAD + DRIFT + "| Halo | €79 |\n", HEAD + DRIFT + HALO], HEAD + DRIFT + HALO),
        ([HEAD + DRIFT + "| Halo | €79 |\n", "Halo: €89"], f"{HEAD}{DRIFT}\nHalo: €89"),
        (["Hello! The Drift is €49.", "- Drift: €59"], "Hello! \n\n- Drift: €59"),
        (["```\nDrift €59\nHalo €79\n", "Halo €89"], "```\nDrift €59\nHalo €89\n```\n"),
        (
            ["1. Drift: €59\n2. Halo: €79\n", "1. Halo: €89\n2. Both are good\n\nNext:\n1. Order"],
            "1. Drift: €59\n2. Halo: €89\n3. Both are good\n\nNext:\n1. Order",
        ),
        (
            ["1. Drift: €59\n2. Halo: €79\n", "1. Drift: €59\n2. Halo: €89\n"],
            "1. Drift: €59\n2. Halo: €89\n",
        ),
        (
            ["1. Drift is good. It is €49.\n", "It is €59.\n1. Halo: €89"],
            "1. Drift is good. It is €59.\n2. Halo: €89",
        ),
        ([NINE + "10. Halo: €79\n", "1. Halo: €89"], NINE + "10. Halo: €89"),
    ],
)
async def test_what_the_user_reads(attempts, text, judge):
    guard = Guard(max_repairs=len(attempts) - 1, judge=judge)
    for seed in (None, 1, 7, 30):
        *pieces, done = [event async for event in guard.stream(writer(attempts, seed), TOOLS)]
        assert "".join(piece.text for piece in pieces) == done.reply.text == text
        assert [claim for piece in pieces for claim in piece.claims] == done.reply.claims
        assert all(text[claim.start : claim.end] == claim.text for claim in done.reply.claims)


async def test_a_judge_reads_the_header_and_its_objection_to_the_first_row_drops_it():
    read = []

    async def judge(review):
        read.append(review.released + review.text)
        return [Objection("Drift", "It is not wireless.")] if "Drift" in review.text else []

    for seed in (None, 1):
        reply = await Guard(max_repairs=0, judge=judge).run(writer([HEAD + DRIFT], seed), TOOLS)
        assert (reply.text, read[-1]) == (BOTH, HEAD + DRIFT)


async def test_raise_sends_no_header():
    with pytest.raises(UngroundedError):
        await anext(Guard(on_ungrounded="raise").stream(writer([HEAD + WRONG], 1), TOOLS))


@pytest.mark.parametrize(
    "first", ["Hello. ", "The **Drift** is €59. ", "Price: €59. ", "Mail j***@ us :) now. "]
)
async def test_an_ordinary_sentence_goes_out_as_the_next_begins(first):
    async def write(note):
        yield f"{first}The"
        pytest.fail("It waited for more.")

    events = Guard().stream(write, TOOLS)
    assert (await anext(events)).text == first
    await events.aclose()
