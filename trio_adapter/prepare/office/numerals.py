"""A count in one of Word's number formats."""

# ruff: noqa: RUF001

import re
from collections.abc import Callable
from functools import partial
from string import ascii_lowercase, ascii_uppercase, digits

LARGEST = 32767  # Word's own. Roman numerals and letters grow with the count.

_HAN = "一二三四五六七八九"
_DIGITS = {
    "decimal": digits,
    "decimalHalfWidth": digits,
    "decimalFullWidth": "０１２３４５６７８９",
    "decimalFullWidth2": "０１２３４５６７８９",
    "hindiNumbers": "०१२३४५६७८९",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "ideographDigital": "〇" + _HAN,
    "koreanDigital": "영일이삼사오육칠팔구",
}
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ENGLISH = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen"
    " Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh"
    " Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth"
    " Twentieth",
}
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمن",
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยร",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
}


def _in_digits(count: int, signs: str) -> str:
    return "".join(signs[int(digit)] for digit in str(count))


def _in_letters(count: int, letters: str) -> str:
    """After z come aa, bb and cc."""
    rounds, place = divmod(count - 1, len(letters))
    return letters[place] * (rounds + 1)


def _roman(count: int) -> str:
    text = ""
    for sign, worth in _ROMAN.items():
        times, count = divmod(count, worth)
        text += sign * times
    return text


def _by_places(count: int, signs: str, places: str, gap: str) -> str:
    """Each digit before the sign of its place, and `gap` for the zeros between two of them."""
    pairs = zip(map(int, reversed(str(count))), ["", *places], strict=False)
    terms = [signs[digit - 1] + place if digit else " " for digit, place in pairs]
    return gap.join("".join(reversed(terms)).split())


def _chinese(count: int) -> str:
    text = _by_places(count, _HAN, "十百千万", "〇")
    return text.removeprefix("一") if 10 <= count < 20 else text


def _chinese_below_100(count: int) -> str:
    return _chinese(count) if count < 100 else _in_digits(count, "○" + _HAN)


def _japanese(count: int) -> str:
    return re.sub("一(?=[十百千])", "", _by_places(count, _HAN, "十百千万", ""))


_RULES: dict[str, Callable[[int], str]] = {
    "lowerLetter": partial(_in_letters, letters=ascii_lowercase),
    "upperLetter": partial(_in_letters, letters=ascii_uppercase),
    "lowerRoman": lambda count: _roman(count).lower(),
    "upperRoman": _roman,
    "chineseCounting": _chinese_below_100,
    "taiwaneseCounting": _chinese_below_100,
    "chineseCountingThousand": _chinese,
    "taiwaneseCountingThousand": _chinese,
    "chineseLegalSimplified": partial(
        _by_places, signs="壹贰叁肆伍陆柒捌玖", places="拾佰仟萬", gap="零"
    ),
    "japaneseCounting": _japanese,
}


def numeral(count: int, format_: str, language: str = "en") -> str | None:
    """None where we do not know what Word shows."""
    if format_ == "none":
        return ""
    if not 0 <= count <= LARGEST:
        return None
    if format_ == "decimalZero":
        return f"{count:02}"
    if padded := re.match("0{1,9}1, ", format_):  # a custom format is a sample: "001, 002, ..."
        return str(count).zfill(len(padded[0].rstrip(", ")))
    if format_ in _DIGITS:
        return _in_digits(count, _DIGITS[format_])
    if format_ in _RULES:
        return _RULES[format_](count) if count else "0"
    is_english = language.partition("-")[0] == "en"
    if format_ == "ordinal" and is_english:
        endings = {} if 11 <= count % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
        return f"{count}{endings.get(count % 10, 'th')}"
    series = _SERIES.get(format_) or (_ENGLISH.get(format_, "").split() if is_english else [])
    return series[count - 1] if 1 <= count <= len(series) else None
