"""What holds for any document that docling-core can make."""

import random
import re

import pytest

from tests.bundle.mending import mend, recovered
from trio_adapter.bundle.long_json import edits, values
from trio_adapter.settings import Recovery

DOCUMENTS = 40


def heading_paths(outline):
    """A heading's parent is the nearest one before it that ranks higher."""
    path = []
    for level, heading in outline:
        path = [*(each for each in path if each[0] < level), (level, heading)]
        yield [heading for _, heading in path]


@pytest.mark.parametrize("page_length", [values.PAGE_LENGTH, 1500, 200])
def test_each_visible_word_is_indexed_once_and_in_order(index, monkeypatch, page_length):
    from tests.bundle.generated import Generated

    # With short pages, a small document takes the paths that a huge one does.
    monkeypatch.setattr(values, "PAGE_LENGTH", page_length)
    monkeypatch.setattr(values, "_PAGES_AHEAD", 2)
    monkeypatch.setattr(edits, "_MOST_LOOSE", page_length)
    lossy = 0
    for seed in range(page_length, page_length + DOCUMENTS):
        setting = Recovery.ALL if seed % 3 == 0 else Recovery.VISIBLE
        made = Generated(random.Random(seed), with_notes=setting is Recovery.ALL)
        bundle = made.bundle()
        result = index(recovered(bundle, adapter_recover_text=setting))
        assert re.findall(r"\w+", result["indexed"].replace("<picture>", "")) == made.words, seed
        headings = [path for path in result["outline"] if path != ["Preface/Uncategorized"]]
        assert headings == list(heading_paths(made.outline)), seed

        paths_only, _ = mend(bundle, adapter_recover_text=Recovery.OFF)
        if index(paths_only) == result:
            assert mend(paths_only, adapter_recover_text=setting)[0] == paths_only, seed
        else:
            lossy += 1
    assert lossy > DOCUMENTS / 2
