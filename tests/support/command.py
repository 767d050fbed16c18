"""The command, run as a user runs it."""

import subprocess
import sys

COMMAND = [sys.executable, "-P", "-m", "grounded_agent"]
CHAT = [*COMMAND, "chat"]


def run(command, stdin="", **options):
    """The exit code, standard output and standard error."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    done = subprocess.run(command, input=data, capture_output=True, timeout=500, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def chat(*arguments, stdin="", **options):
    return run([*CHAT, *arguments], stdin, **options)
