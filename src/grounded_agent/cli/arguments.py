"""The commands and their arguments."""

import argparse
from importlib.metadata import version


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="grounded-agent", description="Assistants that answer from tools."
    )
    main.add_argument("--version", action="version", version=version("grounded-agent"))
    add = main.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    _chat(add("chat", help="talk to an agent in the terminal", parents=[_agent()]))
    _serve(add("serve", help="serve an agent: a chat page and AG-UI", parents=[_agent()]))
    _voice(add("voice", help="talk to an agent aloud", parents=[_agent()]))
    _check(add("check", help="check recorded replies against their tool results"))
    return main


def _agent() -> argparse.ArgumentParser:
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


def _chat(command: argparse.ArgumentParser) -> None:
    command.description = "Talk to an agent. With piped input, each line is a question."
    _session(command)


def _session(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--session", metavar="NAME", help="store the conversation under this name, or go on with it"
    )


def _serve(command: argparse.ArgumentParser) -> None:
    command.description = "Serve the chat page at /, AG-UI at POST /agent, and GET /healthz."
    command.add_argument(
        "--host",
        default="127.0.0.1",
        help="any but loopback needs --token or --authenticate (default: %(default)s)",
    )
    command.add_argument(
        "--port", type=int, default=8000, help="0 takes a free one (default: 8000)"
    )
    command.add_argument(
        "--token", help="a secret that every user must give (default: $GROUNDED_AGENT_TOKEN)"
    )
    command.add_argument(
        "--authenticate",
        metavar="FUNCTION",
        help="module:function or file.py:function, from a request to its User",
    )
    command.add_argument(
        "--sandbox-origin", metavar="URL", help="a second name of this server, for widgets alone"
    )
    command.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="another site whose pages may use it",
    )


def _voice(command: argparse.ArgumentParser) -> None:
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
    _session(command)


def _check(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Trace each value in recorded replies to the tool results. It exits with 0 if all pass, "
        "1 if a value fails, and 2 if some input could not be read."
    )
    command.epilog = 'A case: {"reply": "It is €79.", "tools": [{"result": {"price": 89}}]}'
    command.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="cases, or conversations in OpenAI or Anthropic form: JSON or JSON Lines, plain or "
        "gzip. - is standard input",
    )
    command.add_argument("--json", action="store_true", help="print every claim, as JSON")
    command.set_defaults(verbose=False)
