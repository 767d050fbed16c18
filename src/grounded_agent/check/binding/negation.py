"""Whether a phrase is denied, by a word before it or after it."""

from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.language import Cue
from grounded_agent.check.language.patterns import lazy

_ITEM = r"(?: (?!(?:is|are|but|do|does|has|have|they|it|we)\b)[\w'/-]+){1,4}"
# "no parking, music or terrace": a negation reaches over a list, and no further.
_LIST_SO_FAR = lazy(rf"(?:'t)?(?: have)?{_ITEM}(?:,{_ITEM})*+(?:,? (?:n?or|and)(?:{_ITEM})?|,)? ?")
_LIST_GOES_ON = lazy(r"[\w ,'/-]{0,80}?\b(?:n?or|and)\b")
_NO = r"(?:not?|none|false|unavailable|absent|nicht|nein|non|❌|✗)(?![a-z])"
# " is not", " wrap: no", ", music and parking are not", " isn't"
_DENIED_AFTER = lazy(
    rf"(?:{_ITEM})?(?:(?:,{_ITEM}){{0,5}},? (?:and|or){_ITEM}(?= are))?"
    rf"(?:(?: (?:is|are|was|were|has|have|ist|sind)| *[:|(]) *(?:\w+ly |also |leider )?{_NO}"
    r"| (?:is|are|was|were|has)n't| n'est pas| no esta| (?:no|false)(?= *[^\w ]| *$))"
)


def denial_before(clause: Clause, position: int) -> int | None:
    """Where the word that denies it starts."""
    text = clause.sentence.text
    for start, end in reversed(clause.sentence.cues.get(Cue.NOT, [])):
        if clause.thought <= start and end <= position:
            if start >= clause.start:
                return start
            is_list = _LIST_SO_FAR().fullmatch(text, end, position) and _LIST_GOES_ON().match(
                text, end
            )
            return start if is_list and not clause.has(Cue.COPULA) else None
    return None


def is_denied_after(clause: Clause, position: int) -> bool:
    return _DENIED_AFTER().match(clause.sentence.text, position) is not None
