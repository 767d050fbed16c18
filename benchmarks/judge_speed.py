"""What a judge adds to the wait and to the tokens of a turn.

    python benchmarks/judge_speed.py

The replies are those of turns.py. Each model takes 400 ms to its first token, and then writes 50
tokens a second. The judge has no objection. Times count from the presenter's call.
"""

import asyncio
import json
import statistics
import time
from collections import defaultdict

from turns import HERE, agent_for, load_tokenizer, now_of

from grounded_agent.models import Model, ModelResponse
from grounded_agent.types import ConversationMessage, Usage

FIRST_TOKEN, EACH_TOKEN, AT_ONCE = 0.4, 0.02, 4
tokenizer = load_tokenizer()


def tokens(text):
    return len(tokenizer.encode(text).ids)


class Paced(Model):
    is_hosted = True

    def __init__(self, text):
        self._text, self.started, self.prefixes = text, None, []

    async def stream(self, request):
        start, count, text = time.perf_counter(), tokens(self._text), self._text
        self.started = self.started or start
        for at in range(count):
            await asyncio.sleep(start + FIRST_TOKEN + at * EACH_TOKEN - time.perf_counter())
            yield text[len(text) * at // count : len(text) * (at + 1) // count]
        [message] = request.messages
        self.prefixes.append(tokens(request.system + message.content[0]["text"]))
        usage = Usage(input_tokens=tokens(request.system + message.text), output_tokens=count)
        yield ModelResponse(ConversationMessage("assistant", text), usage)


async def timed(case, question, text, judge):
    """Return the seconds to the first and the last sentence, and the reply."""
    presenter, times = Paced(text), []
    agent = agent_for(case, presenter, judge=judge, max_repairs=0)
    async for event in agent.stream(question, now=now_of(case)):
        times += [time.perf_counter() - presenter.started] if event.type == "text" else []
    return times[0], times[-1], event.reply


async def compare(case, question, text, figures, slots):
    async with slots:
        judge = Paced("[]")
        first, last, reply = await timed(case, question, text, None)
        judged_first, judged_last, judged = await timed(case, question, text, judge)
    if reply.outcome == "grounded":
        figures["ms to the first sentence, with no judge"].append(1000 * first)
        figures["ms more to the first sentence"].append(1000 * (judged_first - first))
        figures["ms more to the last sentence"].append(1000 * (judged_last - last))
        figures["judge calls"].append(judged.usage.model_calls - reply.usage.model_calls)
        figures["presenter input tokens"].append(reply.usage.input_tokens)
        figures["judge input tokens"].append(judged.usage.input_tokens - reply.usage.input_tokens)
        figures["of those, a repeated prefix"].append(sum(judge.prefixes[1:]))
        figures["judge output tokens"].append(
            judged.usage.output_tokens - reply.usage.output_tokens
        )


async def main():
    cases, answers = (
        json.loads((HERE / f"turn_{name}.json").read_text("utf-8")) for name in ("cases", "answers")
    )
    figures, slots = defaultdict(list), asyncio.Semaphore(AT_ONCE)
    await agent_for(cases[0], Paced("")).prepare()
    async with asyncio.TaskGroup() as turns:
        for case in cases:
            for number, question in enumerate(case["questions"]):
                text = answers[f"{case['domain']}/{number}/0"]
                turns.create_task(compare(case, question, text, figures, slots))
    one_call = 1000 * (FIRST_TOKEN + (tokens("[]") - 1) * EACH_TOKEN)
    print(f"{len(figures['judge calls'])} turns. A judge's call takes {one_call:.0f} ms")
    for name, values in figures.items():
        median, mean = statistics.median(values), statistics.mean(values)
        print(f"{name}: median {median:.0f}, mean {mean:.1f}, most {max(values):.0f}")


if __name__ == "__main__":
    asyncio.run(main())
