"""The command's arguments and exit codes."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from grounded_agent.cli.app import DEMO, keep_conversations, load_app
from grounded_agent.cli.audit import Audit, JsonAudit
from grounded_agent.cli.chat import Chat
from grounded_agent.cli.check import check
from grounded_agent.cli.screen import Screen
from grounded_agent.errors import GroundedAgentError

TURN_FAILED, NOT_STARTED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Without a handler, Python would print a tool's traceback into the conversation.
    log = logging.getLogger("grounded_agent")
    log.addHandler(logging.StreamHandler() if arguments.verbose else logging.NullHandler())
    log.setLevel(logging.INFO)
    screen = Screen()
    try:
        if arguments.command == "check":
            return check(arguments.files, (JsonAudit if arguments.json else Audit)(screen))
        squad, session = load_app(arguments.app, arguments.model), arguments.session
        if session is not None or arguments.db is not None:
            keep_conversations(squad, arguments.db)
            session = "default" if session is None else session
        return 0 if Chat(squad, session, screen).talk() else TURN_FAILED
    except GroundedAgentError as error:
        screen.error(error)
        return NOT_STARTED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grounded-agent", description="Assistants that answer from tools."
    )
    parser.add_argument("--version", action="version", version=version("grounded-agent"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    command = commands.add_parser(
        "chat",
        help="talk to an agent in the terminal",
        description="Talk to an agent. With piped input, each line is a question.",
    )
    command.add_argument(
        "app",
        nargs="?",
        default=DEMO,
        metavar="APP",
        help="module:attribute or file.py:attribute (default: the demo shop, on a local model)",
    )
    command.add_argument(
        "--model",
        metavar="NAME",
        help="use this model instead: anthropic:ID, openai:ID, bedrock:ID or local:SOURCE "
        "(default: $GROUNDED_AGENT_MODEL)",
    )
    command.add_argument(
        "--session", metavar="NAME", help="store the conversation under this name, or go on with it"
    )
    command.add_argument(
        "--db",
        metavar="URL",
        help="where to store it: sqlite:///FILE or postgresql://HOST/NAME (default: the squad's "
        "own storage, else ~/.local/share/grounded-agent/chat.db)",
    )
    command.add_argument("--verbose", action="store_true", help="show the log, with tracebacks")
    command = commands.add_parser(
        "check",
        help="check recorded replies against their tool results",
        description="Trace each value in recorded replies to the tool results. It exits with 0 if "
        "all pass, 1 if a value fails, and 2 if some input could not be read.",
        epilog='A case: {"reply": "It is €79.", "tools": [{"result": {"price": 89}}]}',
    )
    command.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="cases, or conversations in OpenAI or Anthropic form: JSON or JSON Lines, plain or "
        "gzip. - is standard input",
    )
    command.add_argument("--json", action="store_true", help="print every claim, as JSON")
    command.set_defaults(verbose=False)
    return parser
