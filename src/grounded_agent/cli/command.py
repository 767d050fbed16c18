"""The command's entry point, arguments and exit codes."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from importlib.metadata import version

from grounded_agent.cli.app import configure_storage, load_app, set_judge
from grounded_agent.cli.chat import Chat
from grounded_agent.cli.check import check
from grounded_agent.cli.serve import serve
from grounded_agent.cli.terminal import Terminal
from grounded_agent.errors import GroundedAgentError

TURN_FAILED, NOT_STARTED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Without a handler, Python would print a tool's traceback into the conversation.
    log = logging.getLogger("grounded_agent")
    log.addHandler(logging.StreamHandler() if arguments.verbose else logging.NullHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("mcp").addHandler(log.handlers[-1])
    terminal = Terminal()
    try:
        return _run(arguments, terminal)
    except GroundedAgentError as error:
        terminal.error(error)
        return NOT_STARTED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: argparse.Namespace, terminal: Terminal) -> int:
    if arguments.command == "check":
        return check(arguments, terminal)
    squad = load_app(arguments.app, arguments.model, arguments.mcp)
    if arguments.judge is not None:
        set_judge(squad, arguments.judge)
    if arguments.command == "serve":
        configure_storage(squad, arguments.db)
        serve(squad, arguments)
        return 0
    if arguments.session is not None or arguments.db is not None:
        configure_storage(squad, arguments.db)
        arguments.session = "default" if arguments.session is None else arguments.session
    if arguments.command == "voice":
        from grounded_agent.cli.voice import voice  # imported late, as it needs an extra

        return 0 if voice(squad, arguments, terminal) else TURN_FAILED
    return 0 if Chat(squad, arguments.session, terminal).run() else TURN_FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grounded-agent", description="Assistants that answer from tools."
    )
    parser.add_argument("--version", action="version", version=version("grounded-agent"))
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    parents = [_agent_options()]
    _add_chat(add("chat", help="talk to an agent in the terminal", parents=parents))
    _add_serve(add("serve", help="serve an agent: a chat page and AG-UI", parents=parents))
    _add_voice(add("voice", help="talk to an agent aloud", parents=parents))
    _add_check(add("check", help="check recorded replies against their tool results"))
    return parser


def _agent_options() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "app",
        nargs="?",
        metavar="APP",
        help="module:attribute or file.py:attribute (default: the demo shop, on a local model)",
    )
    shared.add_argument(
        "--model",
        metavar="NAME",
        help="use this model instead: anthropic:ID, openai:ID, bedrock:ID or local:SOURCE "
        "(default: $GROUNDED_AGENT_MODEL)",
    )
    _add_judge_option(shared)
    shared.add_argument(
        "--mcp",
        action="append",
        default=[],
        metavar="SERVER",
        help="take the tools of an MCP server: a command in quotes, a URL, or a .json file with "
        "mcpServers. With no APP, they are the agent's only tools. It can be repeated",
    )
    shared.add_argument(
        "--db",
        metavar="URL",
        help="where conversations are stored: sqlite:///FILE or postgresql://HOST/NAME (default: "
        "the squad's own storage, else ~/.local/share/grounded-agent/chat.db)",
    )
    shared.add_argument("--verbose", action="store_true", help="show the log, with tracebacks")
    return shared


def _add_judge_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--judge",
        metavar="MODEL",
        help="also have this model, such as anthropic:ID, judge what each reply means",
    )


def _add_chat(command: argparse.ArgumentParser) -> None:
    command.description = "Talk to an agent. With piped input, each line is a question."
    _add_session_option(command)


def _add_session_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--session", metavar="NAME", help="store the conversation under this name, or go on with it"
    )


def _add_serve(command: argparse.ArgumentParser) -> None:
    command.description = "Serve the chat page at /, AG-UI at POST /agent, and GET /healthz."
    add = command.add_argument
    add(
        "--host",
        default="127.0.0.1",
        help="any but loopback needs --token or --authenticate (default: %(default)s)",
    )
    add("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    add("--token", help="a secret that every user must give (default: $GROUNDED_AGENT_TOKEN)")
    add(
        "--authenticate",
        metavar="FUNCTION",
        help="module:function or file.py:function, from a request to its User",
    )
    add("--sandbox-origin", metavar="URL", help="a second name of this server, for widgets alone")
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="another site whose pages may use it",
    )


def _add_voice(command: argparse.ArgumentParser) -> None:
    command.description = "Talk by microphone and speaker, or from and to WAV files."
    add = command.add_argument
    add("--input", action="append", metavar="FILE", help="a spoken question. It can be repeated")
    add("--output", metavar="FILE", help="where the spoken answers go, as WAV")
    add(
        "--stt",
        metavar="NAME",
        help="whisper:SOURCE or openai:ID (default: whisper:openai/whisper-base.en)",
    )
    add(
        "--tts",
        metavar="NAME",
        help="piper:VOICE or openai:ID (default: piper:en_US-ljspeech-medium)",
    )
    add(
        "--realtime", metavar="ID", help="use this OpenAI Realtime model to listen, think and speak"
    )
    add("--language", default="en", help="another needs an --stt and a --tts for it (default: en)")
    add(
        "--half-duplex",
        action="store_true",
        help="do not listen while speaking, as a loudspeaker would be heard",
    )
    _add_session_option(command)


def _add_check(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Trace each value in recorded replies to the tool results. It exits with 0 if all pass, "
        "1 if a value fails, and 2 if some input could not be read."
    )
    command.epilog = 'A case: {"reply": "It is €79.", "tools": [{"result": {"price": 89}}]}'
    add = command.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="cases, OpenTelemetry spans, or the messages of OpenAI, Anthropic, pydantic-ai, "
        "openai-agents, LangChain or grounded-agent: JSON or JSON Lines, plain or gzip. - is "
        "standard input",
    )
    add("--db", metavar="URL", help="the turns in sqlite:///FILE or postgresql://HOST/NAME")
    add("--prompt", metavar="FILE", help="your system prompt as text, for logs that lack it")
    add("--checks", metavar="FILE", help="what to allow, and which rules fail a reply, in TOML")
    _add_judge_option(command)
    add("--json", action="store_true", help="print every claim, as JSON")
    add("--html", metavar="FILE", help="also write a page with each reply beside its evidence")
    add(
        "--max-failure-rate",
        type=_rate,
        metavar="RATE",
        help="exit with 1 only if more than this share of replies fail: 0.02 or 2%%",
    )
    add("--baseline", metavar="FILE", help="known failures, which fail nothing")
    add("--update-baseline", action="store_true", help="make this run's failures the baseline")
    add(
        "--jobs",
        type=_positive,
        metavar="N",
        help="how many replies to check at once (default: the number of cores)",
    )
    add("--verbose", action="store_true", help="show the log, with tracebacks")


def _rate(text: str) -> Fraction:
    with suppress(ValueError, ArithmeticError):
        rate = Fraction(str(float(text.removesuffix("%")))) / (100 if text.endswith("%") else 1)
        if 0 <= rate <= 1:
            return rate
    raise argparse.ArgumentTypeError(f"{text!r} is no share. Write 0.02 or 2% for two in a hundred")


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
