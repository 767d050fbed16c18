"""One grounded turn on each framework, side by side.

    python benchmarks/peers/compare.py [--rounds N] [--envs FOLDER]

The first run installs each peer into an environment of its own. The frameworks take turns within a
round, so that a busy machine slows them alike, and each figure is the median of the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
PEERS = {
    # It sends a temperature, which anthropic 1 and later refuse, and it imports boto3.
    "agent-squad": ["agent-squad==1.1.4", "anthropic<1", "boto3"],
    "pydantic-ai": ["pydantic-ai-slim[openai]==2.82.0"],
    "openai-agents": ["openai-agents==0.28.0", "openai[aiohttp]"],
    "langchain": ["langchain==1.7.1", "langchain-openai==1.8.11"],
}
ALL = ["start_up", "cpu", "cpu_large", "cpu_paced", "throughput", "first_sentence"]
# A row's name, its environment, its module and kind, and its measures.
SUBJECTS = [
    ("grounded-agent", None, "on_grounded_agent", ALL),
    ("grounded-agent on Anthropic", None, "on_grounded_agent:anthropic", ALL),
    ("agent-squad", "agent-squad", "on_agent_squad", ALL),
    ("openai-agents", "openai-agents", "on_openai_agents", ALL),
    ("LangChain", "langchain", "on_langchain", ALL),
    ("pydantic-ai", "pydantic-ai", "on_pydantic_ai", ALL),
    ("openai-agents on aiohttp", "openai-agents", "on_openai_agents:aiohttp", ALL),
    ("the SDK by hand", None, "on_bare_sdk", ALL),
    ("a history with calls and feeds", None, "on_grounded_agent:stored", ["cpu_large"]),
    ("present_early=False", None, "on_grounded_agent:late", ["first_sentence"]),
    ("ends_gathering=True", None, "on_grounded_agent:ends", ["cpu", "first_sentence"]),
    ("plain agent, ours", None, "on_grounded_agent:plain", ["first_sentence"]),
    ("plain agent, openai-agents", "openai-agents", "on_openai_agents:plain", ["first_sentence"]),
]
IMPORTS = [
    (None, "import grounded_agent"),
    (None, "from grounded_agent import GroundedAgent"),
    ("agent-squad", "from agent_squad.agents import GroundedAgent"),
    ("openai-agents", "from agents import Agent"),
    ("langchain", "from langchain.agents import create_agent"),
    ("pydantic-ai", "from pydantic_ai import Agent"),
]
QUIET = {"LANGSMITH_TRACING": "false", "AWS_EC2_METADATA_DISABLED": "true"}


def installed(folder, requirements):
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-qq", *requirements], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def printed_by(*command):
    environment = os.environ | QUIET | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def import_time(python, statement):
    timed = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    return 1000 * printed_by(python, "-c", timed)


def cell(values):
    if not values:
        return ""
    low, middle, high = min(values), statistics.median(values), max(values)
    places = 0 if middle >= 100 else 1
    return f"{middle:.{places}f} ({low:.{places}f} to {high:.{places}f})"


def main(rounds, envs):
    pythons = {name: installed(envs / name, wanted) for name, wanted in PEERS.items()}
    pythons[None] = sys.executable
    figures = defaultdict(list)
    command = [sys.executable, HERE / "model_server.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            for env, statement in IMPORTS:
                import_time(pythons[env], statement)  # which writes the bytecode
            for number in range(rounds):
                print(f"Round {number + 1} of {rounds}", file=sys.stderr)
                for name, env, subject, measures in SUBJECTS:
                    found = printed_by(pythons[env], "measure.py", port, subject, *measures)
                    for measure, value in found.items():
                        figures[name, measure].append(value)
                for env, statement in IMPORTS:
                    figures[statement].append(import_time(pythons[env], statement))
        finally:
            server.terminate()
    print(f"| | {' | '.join(ALL)} |\n|{'---|' * (len(ALL) + 1)}")
    for name, *_ in SUBJECTS:
        print(f"| {name} | {' | '.join(cell(figures[name, measure]) for measure in ALL)} |")
    for _, statement in IMPORTS:
        print(f"{statement}: {cell(figures[statement])} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--envs", type=Path, default=HERE / ".envs")
    arguments = parser.parse_args()
    main(arguments.rounds, arguments.envs.resolve())
