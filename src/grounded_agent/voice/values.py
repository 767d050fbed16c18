"""Prices, dates, times, ids and units, as a person would say them in English.

The rules apply in the order of this file, and each leaves to the next what it cannot read.
Where a spelling may mean two things, it is said in a way that does not choose.
"""

import re

from grounded_agent.voice import amounts, moments
from grounded_agent.voice.number_words import NUMBER, decimal, digits, ordinal

SYMBOLS = {".": "dot", "@": "at", "/": "slash", "-": "dash", "_": "underscore", "+": "plus"}
SYMBOLS |= {":": "colon", "*": "star", "#": "hash", "=": "equals", "?": "question mark"}
_WORDS = {"&": "and", "<": "less than", ">": "more than", "≤": "at most", "≥": "at least"}
_WORDS |= {"~": "about", "≈": "about", "\u00d7": "times", "❌": "no", "✗": "no", "✅": "yes"}
_WORDS |= {"✓": "yes", "✔": "yes"}
_LABEL = (
    r"(?i:order|id|number|no\.|code|reference|ref\.?|booking|ticket|account|invoice|flight|room"
    r"|pin|ending in)"
)
_IN_A_RANGE = rf"(?:{amounts.SIGN} ?)?\d[\d.,:]*"


def spelled_out(text: str) -> str:
    """Each mark by its name, and each digit alone."""
    named = re.sub(r"[\W_]", lambda mark: f" {SYMBOLS.get(mark[0], mark[0])} ", text)
    return " ".join(re.sub(r"\d+", lambda number: f" {digits(number[0])} ", named).split())


def _in_groups(found: re.Match[str]) -> str:
    groups = re.findall(r"[A-Z\d]+", found[0])
    said = (" ".join(digits(c) if c.isdigit() else c for c in group) for group in groups)
    return "plus " * found[0].startswith("+") + ", ".join(said)


def _number(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    return " " * before.isalpha() + decimal(found[0]) + " " * after.isalpha()


# By an example of what each reads.
_RULES: moments.Rules = {
    "https://example.com/a, a@example.com": (
        r"https?://(?:www\.)?(\S*[^\s.,;:!?)/])/?|\b([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)",
        lambda found: spelled_out(found[1] or found[2]),
    ),
    "****1234": (r"[*•]{3,}[ -]?(?=\d)", "ending in "),
    **moments.RULES,
    "+44 20 7946, (555) 123-4567, 94103-1234": (
        r"(?<![\w+-])(?:\+\d[\d ()-]{6,20}\d"
        r"|(?:\(?\d{3}\)?[ -]\d{3}|\d{5}|\d{3})-(?!\d\d00)\d{4})\b",
        _in_groups,
    ),
    "order 1042, and not order 500 units": (
        rf"(\b{_LABEL}s?:? )#?(\d{{3,}}(?:-\d+)*)\b(?![.,]\d| (?!is|was|has)[a-z]+[^s]s\b)",
        lambda found: found[1] + ", ".join(map(digits, found[2].split("-"))),
    ),
    **amounts.GROUPINGS,
    "3-5, €59-€89": (
        rf"(?<![\w-])({_IN_A_RANGE}(?: ?[ap]m)?)(?:-| ?\u2013 ?)(?={_IN_A_RANGE}(?![\d-]))",
        r"\1 to ",
    ),
    **moments.CLOCK_RULES,
    "10*15, 2x3": (r"(?<=\d) ?[*x] ?(?=\d)", " by "),
    **amounts.RULES,
    "2nd": (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda found: ordinal(int(found[1]))),
    "#77": (r"#(\d+)\b", lambda found: f"number {digits(found[1])}"),
    "AB-120, 12-34-56": (
        r"(?<![\w.])(?=[A-Z\d-]{0,40}\d)(?=[A-Z\d-]{0,40}[A-Z])[A-Z\d]+(?:-[A-Z\d]+)*\b"
        r"|\b\d+(?:-\d+){2,}\b",
        _in_groups,
    ),
    "1.0.3": (r"\d+(?:\.\d+){2,}", lambda found: found[0].replace(".", " point ")),
    "4.6/5": (r"(?<=\.\d)/(?=(?:5|10)\b)", " out of "),
    "24/7, 3/15": (r"(?<=\d)/(?=\d)", " slash "),
    "any other number": (rf"{NUMBER}|(?<!\w)\.\d+", _number),
    "&, <, ❌": ("|".join(_WORDS), lambda found: f" {_WORDS[found[0]]} "),
}
_COMPILED = [(re.compile(pattern), say) for pattern, say in _RULES.values()]


def in_words(text: str) -> str:
    for pattern, say in _COMPILED:
        text = pattern.sub(say, text)
    return re.sub(r" +(?=[.,;:!?])", "", text)
