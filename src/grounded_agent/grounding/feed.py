"""The feed: the text that a presenter reads, and which data of which call it shows.

Only what a feed shows is evidence. The rest of a result proves nothing, and is never cited.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self, get_args

from grounded_agent.errors import ConfigurationError
from grounded_agent.grounding.alignment import data_shown_in
from grounded_agent.grounding.curators import (
    Curate,
    DataBlockCurator,
    PerToolCurator,
    Prefer,
    data_block,
)
from grounded_agent.tools.excerpts import cut_text, has_lost_rows
from grounded_agent.types import CapturedToolResult, Reply
from grounded_agent.types.feeds import Section, ShownFeed, ShownResult
from grounded_agent.types.messages import sendable

MAX_FEED_CHARS = 200_000
FAILED = "This look-up failed."
DECLINED = "The user declined, so this was not done."
NOT_DONE = "This action failed, and was not done."
MAYBE_DONE = "It is not known whether this action was done."
DEFAULT_CURATE = DataBlockCurator().curate

Results = Sequence[CapturedToolResult]


class Feed:
    """A feed's sections, whose texts add up to the whole, and the results that it was made from."""

    def __init__(self, sections: Iterable[Section] = (), results: Results = ()) -> None:
        self.sections, self.results = tuple(sections), list(results)
        self.text = "".join(section.text for section in self.sections)
        self.shown: ShownFeed | None = None
        """What `find_shown` returned, once it has run."""

    @classmethod
    def of(cls, reply: Reply) -> Self | None:
        """Return the feed of an inner agent's reply, or None if no curator saw its results."""
        return None if reply.feed is None else cls(reply.sections, reply.tools)

    @classmethod
    def from_text(cls, text: str, results: Results) -> Self:
        """Return the feed for a text whose structure is not known, such as a stored one."""
        return cls(_split_at_data_blocks(text, results), results)

    @classmethod
    def joined(cls, feeds: Sequence["Feed"]) -> Self:
        results = [result for feed in feeds for result in feed.results]
        return cls(_with_gaps(feed.sections for feed in feeds if feed.text), results)

    def added_to(self, reply: Reply) -> Reply:
        return replace(reply, feed=self.text, sections=self.sections)

    def find_shown(self) -> ShownFeed:
        """Return the data that the feed shows of each successful call.

        A data block stores it. A custom curator's text is searched, which can be slow.
        """
        if self.shown is None:
            text = "".join(s.text if s.call_id is None else s.cut_note for s in self.sections)
            pairs = _with_blocks(self.sections, self.results)
            rewritten = [result for result, block in pairs if block is None]
            found = iter(data_shown_in(text, rewritten) if rewritten else ())
            results = [
                ShownResult(
                    id=result.id,
                    name=result.name,
                    arguments=result.arguments,
                    data=block.data if block else next(found),
                )
                for result, block in pairs
            ]
            for shown, (_, block) in zip(results, pairs, strict=True):
                if has_lost_rows(block.cut_note if block else text, shown["data"]):
                    shown["is_cut"] = True
            self.shown = ShownFeed(results, text if text.strip() else "")
        return self.shown


def make_feed(results: Results, tools: Container[str], curate: Curate = DEFAULT_CURATE) -> Feed:
    """Run a curator on the calls that succeeded, and add a line for each that failed.

    Failures are stated here, so that no curator has to handle one, or can hide one.
    """
    succeeded = [result for result in results if result.error is None]
    failures = [[_failure(result, tools)] for result in results if result.error is not None]
    return Feed(_with_gaps([_curated(succeeded, curate), *failures]), results)


def curate_again(inner: Feed, curate: Curate) -> Feed:
    """Run an outer agent's curator on the results that inner agents printed whole.

    What their curators rewrote stays as it is, so that no left-out field comes back.
    """
    pairs = _with_blocks(inner.sections, inner.results)
    whole = {id(block): result for result, block in pairs if block and not block.hides_data}
    kept = [section for section in inner.sections if id(section) not in whole]
    filled = [at for at, section in enumerate(kept) if section.text.strip()]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
    return Feed(_with_gaps([_curated(list(whole.values()), curate), kept]), inner.results)


def primary_result(results: Results) -> CapturedToolResult:
    """Return the call that picks the prompt and the widget: the last with one, else the last."""
    return next((result for result in reversed(results) if result.ui), results[-1])


def _curated(results: list[CapturedToolResult], curate: Curate) -> list[Section]:
    if not results:
        return []
    sections = _with_gaps(_sections_by(curate, results))
    text = "".join(section.text for section in sections)
    if (sent := cut_text(sendable(text), MAX_FEED_CHARS)) != text:
        return _split_at_data_blocks(sent, results)
    return sections


def _sections_by(curate: Curate, results: list[CapturedToolResult]) -> Iterator[list[Section]]:
    """Yield each call's sections if the curator is a built-in one, and else those of its text."""
    curator = getattr(curate, "__self__", None)
    if type(curator) is DataBlockCurator:
        yield from ([data_block(result, curator.prefer)] for result in results)
    elif type(curator) is PerToolCurator:
        for result in results:
            formatter = curator.formatters.get(result.name, curator.default)
            is_block = formatter is DataBlockCurator.section
            yield [data_block(result)] if is_block else _custom(formatter(result), [result])
    else:
        yield _custom(curate(results), results)


def _custom(text: object, results: Results) -> list[Section]:
    if not isinstance(text, str):
        raise ConfigurationError(f"The curator returned {type(text).__name__}, not str.")
    return _split_at_data_blocks(text, results)


def _split_at_data_blocks(text: str, results: Results) -> list[Section]:
    """Cut a text into sections. A custom curator may print some results as data blocks."""
    sections = [Section(text)]
    for result in results:
        if result.error is not None or f"### {result.name}\n" not in text:
            continue
        blocks = (data_block(result, prefer) for prefer in get_args(Prefer))
        places = (
            (block, at)
            for block in blocks
            for at, section in enumerate(sections)
            if section.call_id is None and block.text in section.text
        )
        if found := next(places, None):
            block, at = found
            before, _, after = sections[at].text.partition(block.text)
            sections[at : at + 1] = [Section(before), block, Section(after)]
    return sections


def _with_blocks(
    sections: Sequence[Section], results: Results
) -> list[tuple[CapturedToolResult, Section | None]]:
    """Pair each successful call with its data block, if the feed has one."""
    blocks = defaultdict(list)  # users' own agents may repeat an id
    for section in reversed(sections):
        blocks[section.call_id].append(section)
    succeeded = (result for result in results if result.error is None)
    return [(r, blocks[r.id].pop() if blocks[r.id] else None) for r in succeeded]


def _with_gaps(parts: Iterable[Sequence[Section]]) -> list[Section]:
    """Join lists of sections, with a blank line between them."""
    return [section for part in parts if part for section in (Section("\n\n"), *part)][1:]


def _failure(result: CapturedToolResult, tools: Container[str]) -> Section:
    # A name that is not among the tools is the gatherer's own word, and must not become data.
    name = result.name if result.name in tools else "unknown"
    words = {"refused": DECLINED, "unknown": MAYBE_DONE, "failed": NOT_DONE}[result.state]
    return Section(f"### {name}\n{words if result.writes or result.approval else FAILED}")
