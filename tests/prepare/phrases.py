"""What generated decks and Word files are made of, and their oracle.

Each piece of a file comes with the text that a reader sees of it, so the truth is known from the
source alone. No figure occurs twice, so text that is misplaced cannot pass for other text.
"""

import random
from difflib import SequenceMatcher
from itertools import count


class Author(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self._figures = count(100)

    def word(self):
        return f"{self.choice(['', 'quay', 'Größe', 'цена'])}{next(self._figures)}"

    def phrase(self):
        """Its runs, each a text and a look, and what is seen."""
        one, two = self.word(), self.word()
        return self.choice(
            [
                ([(f"{one} {two}", "plain")], f"{one} {two}"),
                ([(one, "plain"), (two, "bold")], one + two),
                ([(one, "plain"), (two, "raised")], f"{one}<sup>{two}</sup>"),
                ([(one, "bold"), (two, "lowered"), (".", "plain")], f"{one}<sub>{two}</sub>."),
                ([(one, "struck"), (two, "plain")], f"{one} {two}"),
                ([("(", "plain"), (one, "struck"), (")", "plain")], f"({one})"),
            ]
        )

    def sentence(self, write_run):
        """Its XML, and what is seen."""
        phrases = [self.phrase() for _ in range(self.randint(1, 3))]
        written = ["".join(write_run(*each) for each in runs) for runs, _ in phrases]
        return write_run(" ", "plain").join(written), " ".join(seen for _, seen in phrases)


def faults_in(result, truth):
    """`truth` lists what is seen, in its order. The marks of headings and tables do not count."""
    seen = " ".join(truth).split()
    indexed = result["indexed"].translate(dict.fromkeys(b"#[|]", " ")).split()
    changes = SequenceMatcher(None, seen, indexed, autojunk=False).get_opcodes()
    return [
        f"{' '.join(seen[start:end])!r} is indexed as {' '.join(indexed[first:last])!r}"
        for change, start, end, first, last in changes
        if change != "equal"
    ]
