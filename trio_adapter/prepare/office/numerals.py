"""A count in one of Word's number formats."""

from docling.backend.msword_backend import _VISIBLE_NUMBERING_FORMATS, _format_enum_counter

LARGEST = 32767  # Word's own. Roman numerals and letters grow with the count.

_ZEROS = {"decimalHalfWidth": "0", "hindiNumbers": "\u0966", "thaiNumbers": "\u0e50"}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ENGLISH = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen"
    " Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh"
    " Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth"
    " Twentieth",
}
_SERIES = {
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
_ALIKE = {"taiwaneseCounting": "chineseCounting", "taiwaneseCountingThousand": "chineseCounting"}


def numeral(count: int, format_: str, language: str = "en") -> str | None:
    """None where we do not know what Word shows."""
    format_ = _ALIKE.get(format_, format_)
    if format_ == "none":
        return ""
    if not 0 <= count <= LARGEST:
        return None
    if format_ in _VISIBLE_NUMBERING_FORMATS:
        return _format_enum_counter(count, format_)
    if format_ in _ZEROS:
        return "".join(chr(ord(_ZEROS[format_]) + int(digit)) for digit in str(count))
    is_english = language.partition("-")[0] == "en"
    if format_ == "ordinal" and is_english:
        endings = {} if 11 <= count % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
        return f"{count}{endings.get(count % 10, 'th')}"
    series = _SERIES.get(format_) or (_ENGLISH.get(format_, "").split() if is_english else [])
    return series[count - 1] if 1 <= count <= len(series) else None
