"""The codes of countries and languages, which data has where a reply has the name."""

from functools import cache

from grounded_agent.check.language import LANGUAGES
from grounded_agent.check.language.folding import fold


@cache
def place_codes() -> dict[str, frozenset[str]]:
    """By each word of a country's or a language's name, the codes that stand for it."""
    from babel import Locale

    codes: dict[str, frozenset[str]] = {}
    for locale in (Locale(language.code) for language in LANGUAGES):
        for code, name in [*locale.territories.items(), *locale.languages.items()]:
            for word in fold(name).replace("-", " ").split() if len(code) == 2 else ():
                codes[word] = codes.get(word, frozenset()) | {code.lower()}
    return codes
