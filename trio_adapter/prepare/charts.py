"""Makes a chart's own copy of its data say what the chart shows, in Word and on slides."""

from contextlib import suppress
from datetime import date

from lxml import etree

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, beside, find
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.excel.styles import is_on
from trio_adapter.prepare.sheets.formats.dates import DAY_ZERO, DAY_ZERO_OF_MACS
from trio_adapter.prepare.sheets.formats.showing import ISO_DATE, NumberFormat

Points = dict[int, str]  # by their position in a series

_SHORT_DATE = "m/d/yyyy"  # stands for the order that the reader's computer is set to


def write_out_chart(package: Package, part: str) -> None:
    with package.editing(part) as root:
        write_out_data(root)


def write_out_data(root: Element) -> None:
    """Docling ignores number formats and groups of categories, and knows one set of x values."""
    day_zero = DAY_ZERO_OF_MACS if is_on(find(root, "date1904")) else DAY_ZERO
    series = root.findall("{*}chart/{*}plotArea/*/{*}ser")
    for each in series:
        for source in each.iterchildren("{*}cat", "{*}xVal"):
            _join_levels(source)
            _apply_format(source, None, day_zero)
        for source in each.iterchildren("{*}val", "{*}yVal"):
            _apply_format(source, _format_of_labels(each), day_zero)
    _stack_scattered_series(series)


def _format_of_labels(series: Element) -> str | None:
    """Only if they show the values. A label with a share of the whole has a format for that."""
    labels = find(series, "dLbls")
    if labels is None:
        labels = find(series.getparent(), "dLbls")
    if not is_on(find(labels, "showVal")) or is_on(find(labels, "showPercent")):
        return None
    format_ = find(labels, "numFmt")
    is_linked = attribute(format_, "sourceLinked") in {"1", "true"}
    return None if is_linked else attribute(format_, "formatCode")


def _apply_format(source: Element, stated: str | None, day_zero: date) -> None:
    for numbers in list(source.iter("{*}numCache", "{*}numLit")):
        points = _points_of(numbers)
        code = stated or numbers.findtext("{*}formatCode") or "General"
        format_ = NumberFormat(ISO_DATE if code == _SHORT_DATE else code, day_zero)
        if code.lower() != "general":
            _write(source, {at: _shown(text, format_) for at, text in points.items()})


def _shown(text: str, format_: NumberFormat) -> str:
    with suppress(ValueError, ArithmeticError):  # such as #N/A
        return format_.show(float(text))
    return text


def _join_levels(source: Element) -> None:
    """The innermost level comes first. A group is stated only at its first member."""
    levels = list(map(_points_of, source.iter("{*}lvl")))
    names, joined = [""] * len(levels), {}
    for at in sorted({at for level in levels for at in level}):
        names[0] = ""
        names = [level.get(at, name) for level, name in zip(levels, names, strict=True)]
        joined[at] = " ".join(filter(None, reversed(names)))
    if joined:
        _write(source, joined)


def _stack_scattered_series(series: list[Element]) -> None:
    """Series with x values of their own get rows of their own."""
    sources = [(find(each, "xVal"), find(each, "yVal")) for each in series]
    pairs = [(xs, ys) for xs, ys in sources if xs is not None and ys is not None]
    own = [_points_of(xs) for xs, _ in pairs]
    if all(each == own[0] for each in own):
        return
    rows: Points = {}
    for across, (_, ys) in zip(own, pairs, strict=True):
        values = dict(enumerate(_points_of(ys).items(), len(rows)))
        rows |= {row: across.get(at, "") for row, (at, _) in values.items()}
        _write(ys, {row: value for row, (_, value) in values.items()})
    _write(pairs[0][0], rows)


def _points_of(holder: Element) -> Points:
    return {as_integer(pt.get("idx")): pt.findtext("{*}v") or "" for pt in holder.iter("{*}pt")}


def _write(source: Element, points: Points) -> None:
    source.clear()
    texts = etree.SubElement(source, beside(source, "strLit"))
    for at, text in points.items():
        point = etree.SubElement(texts, beside(source, "pt"), idx=str(at))
        etree.SubElement(point, beside(source, "v")).text = text
