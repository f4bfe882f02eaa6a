"""The edits of this package, by suffix."""

from collections.abc import Callable

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.sheets.delimited.files import prepare_csv
from trio_adapter.prepare.sheets.workbooks import prepare_workbook

BY_SUFFIX: dict[str, Callable[[Draft], None]] = {
    **dict.fromkeys(["xlsx", "xlsm", "xltx", "xltm", "ods", "ots"], prepare_workbook),
    "csv": prepare_csv,
}
