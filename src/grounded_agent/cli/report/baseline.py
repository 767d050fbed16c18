"""The failures that a team knows of, so that only new ones fail a run.

A failure is known by its question, its rule and its value. So it stays known when lines move, or
when a model words the rest of its reply in another way.
"""

import hashlib
import json
from collections import Counter
from pathlib import Path

from grounded_agent.cli.jobs import Checked
from grounded_agent.cli.report.summary import value_key
from grounded_agent.errors import ConfigurationError
from grounded_agent.types import Claim

VERSION = 1
_FIELDS = ("rule", "value", "question")


class Baseline:
    def __init__(self, path: Path, *, will_be_saved: bool) -> None:
        self._path = path
        self._found: Counter[tuple[str, ...]] | None = Counter() if will_be_saved else None
        if will_be_saved and not path.exists():
            if not path.parent.is_dir():
                raise ConfigurationError(f"{path} cannot be written: its folder does not exist.")
            self._unmatched: Counter[tuple[str, ...]] = Counter()
        else:
            self._unmatched = _read(path)

    def known_failures(self, result: Checked) -> list[Claim]:
        """Return those that the baseline has. Each entry excuses only as many replies as it had."""
        question = ascii(" ".join(result.case.question.split())).encode()
        digest = hashlib.sha256(question).hexdigest()[:12]  # the file is to hold no user's words
        keys = [
            (str(claim.rule), value_key(claim.text), digest) for claim in result.report.failures
        ]
        known = {key for key in keys if self._unmatched[key] > 0}
        self._unmatched.subtract(known)
        if self._found is not None:
            self._found.update(set(keys))
        return [c for c, key in zip(result.report.failures, keys, strict=True) if key in known]

    def save(self) -> None:
        """Write this run's failures, sorted and one on each line, so that a diff is short."""
        entries = (
            json.dumps(dict(zip(_FIELDS, key, strict=True)) | {"replies": n}, ensure_ascii=False)
            for key, n in sorted((self._found or {}).items())
        )
        text = f'{{"version": {VERSION}, "failures": [\n' + ",\n".join(entries) + "\n]}\n"
        try:
            self._path.write_bytes(text.encode())
        except OSError as error:
            raise ConfigurationError(
                f"{self._path} cannot be written: {error.strerror}."
            ) from error


def _read(path: Path) -> Counter[tuple[str, ...]]:
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ConfigurationError(f"There is no {path}. --update-baseline makes it.") from None
    except OSError as error:
        raise ConfigurationError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise ConfigurationError(
            f"{path} is not a baseline, as it is not JSON: {error}."
        ) from error
    match data:
        case {"version": 1, "failures": list(entries)}:
            pass
        case _:
            raise ConfigurationError(f"{path} is not a baseline of version {VERSION}.")
    known: Counter[tuple[str, ...]] = Counter()
    for number, entry in enumerate(entries, 1):
        match entry:
            case {
                "rule": str(rule),
                "value": str(value),
                "question": str(q),
                "replies": int(count),
            }:
                known[rule, value_key(value), q] += count
            case _:
                raise ConfigurationError(
                    f"{path}: failure {number} needs a rule, a value and a question as strings, "
                    "and replies as a whole number."
                )
    return known
