"""Markdown is indexed as it is rendered."""

import pytest

from tests.peers.stock_docling import convert
from tests.prepare.web.drafts import prepared

ORDINARY = """---
author: Okafor
---
# The \u201cTern\u201d

It sails \u2014 *daily* \u2014 from [Oban](https://ferries.invalid), with `<b>` and 2 < 3\u2026

3. Book
   - a *van*
4. Pay

   ```sh
   pay --now
   echo done
   ```

   Then wait.

> Quoted

| Port | Ships |
|---|---|
| Oban | **12** |

    - [x] a**b**c <sup>2</sup>
"""


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("- [x] a\n- [ ] **b**\n    1. [X] c\n- d [x] e", ["☒ a", "☐ b", "1. ☒ c", "d [x] e"]),
        ("- a\n    - 10<sup>5</sup>", ["a", "10<sup>5</sup>"]),
        ('![A tern](a.png "At dawn")\n\n<!-- -->', ["A tern At dawn"]),
        ("un**believ**able: **1**4**0**", ["unbelievable: 140"]),
        ("<!-- -->\n\n**Fee** 450\n\n12 *came*", ["Fee 450", "12 came"]),
        ("a <span hidden>SECRET</span> b\n\n<p hidden>SECRET</p>", ["a b"]),
        ("A <title> or List<String>\n\nof <q>x</q>", ["A <title> or List<String>", "of x"]),
        ("Then <script src=a> it.\n\nEnd", ["Then it.", "End"]),
        ("a[^1] [b]\n\n[^1]: Okafor\n\n[b]: /SECRET", ["a[^1] b", "[^1]: Okafor"]),
        ("| a | b |\n|---|---|\n| x<sup>2</sup> | ~~30~~45 |", ["[a|b] [x<sup>2</sup>|30 45]"]),
        ("<br>\n\n\u0645\u06cc\u200c\u0634\u0648\u062f", ["\u0645\u06cc\u200c\u0634\u0648\u062f"]),
    ],
)
def test_what_docling_alone_misreads(both, text, lines):
    assert both.index(text.encode(), "a.md").lines == lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_any_other_file_goes_byte_for_byte(encoding):
    assert prepared(ORDINARY.encode(encoding), "a.md") == ORDINARY.encode(encoding)


def test_rendering_changes_nothing_else_that_is_indexed(both):
    rendered = both.index(f"{ORDINARY}\n<!-- -->\n".encode(), "a.md")
    assert rendered.lines == both.index(ORDINARY.encode(), "a.md").lines


def test_docling_still_needs_this():
    texts = [each.text for each in convert("a.md", b"10<sup>5</sup>\n\nun**believ**able").texts]
    assert texts == ["10", "5", "un", "believ", "able"]
