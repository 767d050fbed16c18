"""Units and currencies. Their names in each language come from Babel."""

from functools import cache
from typing import NamedTuple

from grounded_agent.check.language import LANGUAGES
from grounded_agent.check.language.folding import fold


class Unit(NamedTuple):
    dimension: str
    size: float = 1.0
    """In the dimension's base unit. Zero where the name does not say, as with "degrees"."""
    zero: float = 0.0
    currencies: frozenset[str] = frozenset()
    """Those that a sign or word may mean. Empty for any."""

    def convert(self, number: float, to: "Unit") -> float:
        if not self.size or not to.size:
            return number
        return (number * self.size + self.zero - to.zero) / to.size


MONEY, CENTS, PERCENT = Unit("money"), Unit("money", 0.01), Unit("percent")
MINUTE, DAY = Unit("duration", 60), Unit("duration", 86_400)

# By dimension, each unit's name in CLDR and its size.
_SIZES: dict[str, dict[str, float]] = {
    "length": {"millimeter": 1e-3, "centimeter": 0.01, "meter": 1, "kilometer": 1e3}
    | {"inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.344},
    "mass": {"milligram": 1e-3, "gram": 1, "kilogram": 1e3, "tonne": 1e6}
    | {"ounce": 28.349523125, "pound": 453.59237},
    "volume": {"milliliter": 1e-3, "centiliter": 0.01, "liter": 1, "gallon": 3.785411784}
    | {"fluid-ounce": 0.0295735295625},
    "area": {"square-meter": 1, "square-foot": 0.09290304, "square-kilometer": 1e6}
    | {"hectare": 1e4, "acre": 4046.8564224},
    "duration": {"millisecond": 1e-3, "second": 1, "minute": 60, "hour": 3600, "day": 86_400}
    | {"week": 604_800, "month": 2_629_800, "year": 31_557_600},
    "speed": {"meter-per-second": 1, "kilometer-per-hour": 1 / 3.6, "mile-per-hour": 0.44704}
    | {"knot": 1852 / 3600},
    "digital": {"kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12},
    "frequency": {"hertz": 1, "kilohertz": 1e3, "megahertz": 1e6, "gigahertz": 1e9},
    "power": {"watt": 1, "kilowatt": 1e3},
    "energy": {"kilowatt-hour": 3.6e6, "kilojoule": 1e3, "kilocalorie": 4184},
    "pressure": {"hectopascal": 100, "millibar": 100, "bar": 1e5},
}
_CLDR = {
    f"{dimension}-{name}": Unit(dimension, size)
    for dimension, sizes in _SIZES.items()
    for name, size in sizes.items()
} | {
    "temperature-celsius": Unit("temperature"),
    "temperature-fahrenheit": Unit("temperature", 5 / 9, -160 / 9),
    "concentr-percent": PERCENT,
}
# Spellings that CLDR lacks, by one that it has.
_ALSO = {
    "m": "metre metres",
    "km": "kilometre kilometres kms kilometern",
    "cm": "centimetre centimetres",
    "mm": "millimetre millimetres",
    "l": "litre litres",
    "kg": "kilo kilos kgs",
    "lb": "lbs",
    "inch": '"',
    "hour": "h hrs",
    "minute": "mins",
    "second": "s secs",
    "day": "tagen",
    "month": "monaten",
    "year": "jahren",
    "km/h": "kph kmh",
    "°c": "celsius ℃",
    "°f": "fahrenheit ℉",
    "%": "pct",
    "m²": "m2 sqm qm",
}
# Short names that more often mean something else.
_AMBIGUOUS = frozenset("in a d j t ac nd sem. an go to mo ko po pi ha mi. m. kn".split())  # noqa: SIM905

_CURRENCIES = """
    USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD INR KRW BRL MXN ARS CLP COP SEK NOK DKK PLN CZK HUF
    RON UAH RUB ILS AED SAR ZAR NGN KES EGP THB IDR MYR PHP VND TWD TRY
"""
_CURRENCY_WORDS = {
    "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP": "$ dollar dollars dolar dolares bucks ドル 美元",
    "EUR": "ユーロ 欧元",
    "JPY CNY": "¥ yen yuan 円 元",
    "CHF": "franc francs franken fr.",
    "INR": "rupee rupees rs rs.",
    "MXN ARS CLP COP PHP": "peso pesos",
    "SEK NOK DKK": "kr kronor kroner kronen",
    "PLN": "zl",
}


@cache
def units_of(dimension: str) -> list[Unit]:
    return [unit for unit in (MONEY, CENTS, *_CLDR.values()) if unit.dimension == dimension]


@cache
def currency_codes() -> dict[str, Unit]:
    return {code: Unit("money", currencies=frozenset([code])) for code in _CURRENCIES.split()}


@cache
def unit_names() -> dict[str, Unit]:
    """Each unit and currency by its folded names."""
    from babel import Locale
    from babel.numbers import get_currency_name
    from babel.units import format_unit

    names: dict[str, Unit] = {}
    for locale in (Locale(language.code) for language in LANGUAGES):
        for count in (1, 2):
            for cldr, unit in _CLDR.items():
                for length in ("long", "short"):
                    spelled = format_unit(count, cldr, length, locale=locale)
                    names.setdefault(fold(spelled).lstrip("12 "), unit)
            for code, unit in currency_codes().items():
                names.setdefault(fold(get_currency_name(code, count, locale)), unit)
                names.setdefault(fold(locale.currency_symbols.get(code, code)), unit)
                names.setdefault(code.lower(), unit)
    names |= {other: names[known] for known, others in _ALSO.items() for other in others.split()}
    for codes, words in _CURRENCY_WORDS.items():
        unit = Unit("money", currencies=frozenset(codes.split()))
        names |= dict.fromkeys(fold(words).split(), unit)
    names |= dict.fromkeys(["cent", "cents", "centime", "centimes", "centimos", "centavos"], CENTS)
    names |= dict.fromkeys(["pence", "¢"], CENTS) | {"per cent": PERCENT}
    degrees = ["°", "degree", "degrees", "grad", "degre", "degres", "grado", "grados"]
    names |= dict.fromkeys(degrees, Unit("temperature", 0))
    return {name.rstrip("."): unit for name, unit in names.items() if name not in _AMBIGUOUS}
