"""Score the routing of examples/three_agents.py: python benchmarks/routing.py [--model NAME]"""

import argparse
import asyncio
import json
import statistics
import time
from pathlib import Path

from grounded_agent import AgentSquad
from grounded_agent.cli.app import load_app
from grounded_agent.types import ConversationMessage

HERE = Path(__file__).parent


async def route(squad: AgentSquad, cases: list[dict]) -> None:
    await squad.prepare()
    right, seconds = 0, []
    for number, case in enumerate(cases):
        for question, agent_id, reply in case["earlier"]:
            pair = [ConversationMessage("user", question), ConversationMessage("assistant", reply)]
            await squad.storage.save_chat_messages("user", str(number), agent_id, pair)
        start = time.perf_counter()
        choice = await squad.classify_request(case["question"], "user", str(number))
        seconds.append(time.perf_counter() - start)
        right += (is_right := choice.selected_agent.id == case["agent"])
        mark = "right" if is_right else "WRONG"
        print(
            f"{mark} {seconds[-1]:5.1f} s  {choice.selected_agent.id:11}{case['question']}",
            flush=True,
        )
    print(f"\n{right} of {len(cases)} right, median {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--questions", type=Path, default=HERE / "routing_questions.jsonl")
    parser.add_argument(
        "--no-examples", action="store_true", help="route by the descriptions alone"
    )
    arguments = parser.parse_args()
    squad = load_app(f"{HERE.parent}/examples/three_agents.py:squad", arguments.model)
    if arguments.no_examples:
        squad.classifier.examples = {}
    lines = arguments.questions.read_text(encoding="utf-8").splitlines()
    asyncio.run(route(squad, [json.loads(line) for line in lines]))
