"""Numbers in English words."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_IRREGULAR |= {"nine": "ninth", "twelve": "twelfth"}
MAX_DIGITS = 12
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"


def cardinal(number: int) -> str:
    for scale, name in _SCALES.items():
        if number >= scale:
            count, rest = divmod(number, scale)
            return f"{cardinal(count)} {name} {cardinal(rest) if rest else ''}".strip()
    if number < 20:
        return _SMALL[number]
    tens, ones = divmod(number, 10)
    return _TENS[tens - 2] + (f"-{_SMALL[ones]}" if ones else "")


def ordinal(number: int) -> str:
    words = cardinal(number)
    for plain, irregular in _IRREGULAR.items():
        if words.endswith(plain):
            return words.removesuffix(plain) + irregular
    return words.removesuffix("y") + "ieth" if words.endswith("y") else f"{words}th"


def digits(text: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in text)


def decimal(text: str) -> str:
    """Of a number as it is written. A very long one, or one with a leading zero, is a code."""
    whole, _, fraction = text.replace(",", "").partition(".")
    is_code = len(whole) > MAX_DIGITS or (len(whole) > 1 and whole[0] == "0")
    words = digits(whole) if is_code else cardinal(int(whole or "0"))
    return f"{words} point {digits(fraction)}" if fraction.strip("0") else words


def pair(first: int, second: int) -> str:
    """As in a year or a time: "twenty twenty-six", "nine oh five"."""
    return f"{cardinal(first)} {'oh ' * (second < 10)}{cardinal(second)}"


def year(number: int) -> str:
    return (
        cardinal(number) if number % 1000 < 10 or not number % 100 else pair(*divmod(number, 100))
    )


NUMBER_WORDS = {say(n).split()[-1] for say in (cardinal, ordinal) for n in [*range(100), *_SCALES]}
