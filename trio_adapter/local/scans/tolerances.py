"""Every number by which a scan is judged, each with its reason."""

# Sizes of a sheet, in pixels. They are areas, so that a long receipt is read as well as a page.
USUAL_DPI = 300  # for a PDF's page. Finer scans were read no better.
FEWEST_PIXELS = 500_000  # A smaller sheet is enlarged, as the engine overlooks tiny letters.
MOST_PIXELS = 12_000_000  # which holds A4 at 350 dpi
MOST_ENLARGEMENT = 4  # An icon has no text to gain from more.
MOST_PIXELS_TO_SEARCH = 2_000_000  # for lines. This step takes most of the memory.
MOST_PIXELS_TO_KEEP = 2_000_000  # of a sheet that is kept as a picture
LONGEST_SIDE = 30_000  # which OpenCV and JPEG can still hold

# Shades, from 0 for black to 255 for white
FAINTEST_MARK = 16  # A sheet with less contrast has nothing to read, and needs no engine.
FAINTEST_INK = 40  # away from the paper. What shows through from the back is fainter.
DARKEST_PAPER = 170  # A darker sheet without marks may be a failed scan, so it is not called blank.

# Shares of a sheet
MOST_INK_ON_A_BLANK = 0.002  # for dust and punched holes
SMALLEST_FIGURE = 0.04  # A logo, a signature and a table's rules have less ink.
EDGE = 0.04  # on each side, where the scanner's lid throws a shadow

# Lengths, in heights of a line's strip
SHORTEST_WITH_A_DIRECTION = 2.5  # A shorter strip, such as that of "1" or "No", shows none.
FONT_SIZE = 0.8  # The engine leaves a margin round the letters.
USUAL_LETTER = 0.4  # in width. A Chinese one is twice as wide.
WIDEST_LETTER = 1.0  # from one to the next. Even "WM" is closer.
NARROWEST_SPACE = 0.2  # that the engine has missed. In a blurred line, gaps tell nothing.
LOWEST_LETTER, HIGHEST_LETTER = 0.25, 0.95  # Dots and dashes are lower, a table's rules higher.
BEYOND_AN_ACCENT = 0.2  # No accent stands that far above its strip.
LETTER_REACH = 0.33  # from a letter's ink to where the engine reports it. 0.26 has been seen.
SHORT_REACH = 0.06  # The same from a letter with a mark to a character that has none.
NARROWEST_VOWEL = 0.2  # but for "i". The halves of a broken letter are narrower.
SMALLEST_MARK = 0.05  # on each side, for a dot. Noise is finer.

STEP_OVER_A_LETTER = 1.7  # usual steps from character to character. Two, but for their jitter.
LIKE_A_SPACE = 0.9  # of the usual one in its line. A gap within a word is half as wide.
FULLEST_LETTER = 0.7  # of its box is ink. A bullet or a black bar is fuller.

# Which way up
TRIAL_LINES = 4  # The longest are tried, and one or two may be a rule or a signature.
SURELY_UPRIGHT = 0.85  # is the certainty at which the other way is not tried

# The engine's certainty. That of a word is that of its weakest letter.
LEAST_CERTAINTY = 0.6  # Below it, a word is more often false than true.
FULL_CERTAINTY = 0.9  # On a clean scan nearly every word has more.
FAINTEST_SPACE = 0.08  # The engine is shy of spaces. Within a word, one got 0.03 at most.

# Shares of the text that must be read
LEAST_OF_A_LINE = 0.6  # In a worse line, the words that seem read are often false.
LEAST_OF_A_SHEET = 0.8  # This leaves room for a stamp, a logo and a signature.
LEAST_OF_THE_LABELS = 0.7  # which is all but numbers, and words that look alike in other scripts
MOST_HESITATION = 0.12  # of the words lack full certainty. Clean scans have 0.03, blurred ones 0.3.
FEW_WORDS = 2  # may lack it on any sheet, such as two names on a receipt
FEWEST_LOOK_ALIKES = 3  # words that may be Cyrillic make a sheet suspect. "MAX" and "TAX" do not.
LONGEST_SPECK = 2  # in characters. Dust and punched holes are read as one or two.
FEWEST_CHARACTERS = 4  # on a sheet. The engine sees one or two in many a photo.
MOST_OF_ONE_CHARACTER = 0.8  # A fence is read as ones, and the boxes of a missing font as zeros.

# Columns. Lengths are in sizes of the font.
SHORTEST_PROSE = 7  # for a line, which is some 16 letters. Most cells of a table are shorter.
NARROWEST_GUTTER = 0.8  # as in a newspaper
WIDEST_SPACE = 1.5  # A wider gap parts two cells or columns, which the engine may have joined.
NEAR_LINES = 5  # above and below a narrower gap, which is four lines, show whether it is a gutter.
WIDEST_PITCH = 2.6  # from line to line. A wider one parts columns from a title or a table.
EDGE_ERROR = 0.45  # of a line, as the engine places it. An indent is twice as deep.
NEIGHBOURS = 8  # phrases before it show its edges. A stretched line can come in several.
FEWEST_LINES = 2  # of prose on each side of a gutter
LEAST_RUNNING_ON = 1 / 3  # of those lines start in mid-sentence, as the cells of a table do not.

# Time
MOST_THREADS = 8  # Each takes some 40 MiB for a long line.
TRIAL_PAGES = 3  # by which the time for a whole scan is foreseen
LEAST_RESERVE = 3  # seconds that OCR leaves for writing and checking the result
SHARES_FOR_OCR = 0.5, 0.9  # of the deadline, at the least and at the most
