"""Every number by which the reading of a PDF decides, with the reason for it.

A "size" is that of the font in question. Other lengths are in points.
"""

# Cells and lines

ANGLE_STEP = 15  # degrees, so that the lines over a crooked scan still count as level
LETTERS_IN_A_SIZE = 1.8  # A letter is about half as wide as high. Some fonts' boxes are too low.
NARROWEST_SPACE = 0.12  # sizes. Kerning stays below it.
WIDEST_SPACE = 0.9  # sizes. A wider gap parts the cells of a row.
NARROWEST_GUTTER = 1.2  # heights of a line, at which the parser's own line is parted
LEAST_STEP = 0.45  # heights, up and along, to a centred cell. A formula's parts stand closer.
SAME_EDGE = 1  # Justified lines end this near to each other.
LEAST_SHIFT = 1 / 3  # sizes, by which a note's mark or an index stands off the word before it

# Single glyphs

FURTHEST_COPY = 1 / 4  # sizes. A shadow, or a second stroke for bold, lies nearer than this.
LEAST_RISE = 0.27  # of the line's height. Programs raise by a third, and descenders reach a fifth.
LONGEST_PUNCTUATION = 3  # between a word and its note, as in: "so."
SMALLEST_INITIAL = 1.7  # sizes of the text beside it, as a drop cap spans two lines or more
FURTHEST_INITIAL = 1.5  # sizes from that text. A letter that labels a row stands further off.
FIELD_SIZE = 12  # in which viewers show a value that the file has no drawing of

# What is seen

PIXELS_IN_A_POINT = 2  # enough to give the smallest print some ink
MOST_PIXELS = 3000  # along a rendered page or picture, which bounds the memory for a poster
MOST_OBJECTS = 1000  # on a page. Past this, rendering it takes less time than examining them.
THICKEST_RULE = 2.5  # A thicker shape may cover a letter.
SHORTEST_SCRIBBLE = 20  # segments. A frame with round corners has 17.
PALEST_INK = 200  # of 255, in each colour. Paler text may be lost on the paper.
FAINTEST_INK = 32  # of 255 in opacity, for the same reason
ONE_SHADE = 10  # of 255. The eye tells no letter from its ground by less.
DARKEST_SHADE = 48  # All below count as black, since black ink is often a dark grey.
DARK = 110  # A box of a darker shade was put there to hide. A lighter one may be the next cell.
CORE_HEIGHT = 0.5  # of a letter's box. Every letter has ink there, and a tight cover reaches it.
CORE_WIDTH = 0.7  # of a letter's box, whose edges its neighbours may touch
NARROWEST_CORE = 0.4  # of its height, so that the stem of an "l" does not fill it
SHORTEST_BLANK = 0.8  # heights of a line. A space is shorter, and two hidden letters are longer.
FLATTEST_SHAPE = 0.1  # A flatter one is a line, or a glyph in a font that is missing.
LARGEST_LABEL = 3  # times the text that it lies on. A watermark is larger, and hides nothing.
MOST_TEXTS_IN_A_PILE = 3  # that are told apart, as each costs a rendering
SAME_ORIGIN = 0.5  # by which the parser and PDFium may differ on where a letter starts
SMALLEST_SCAN = 1 / 4  # of its page. Text within a larger picture may be what OCR read in it.
SMALLEST_PICTURE = 6  # A thinner bitmap that the parser cannot decode is a rule or a glyph.
PICTURE_OVERHANG = 2  # by which a caption's box may reach into the picture above it
JPEG_QUALITY = 90  # for a photo that is rendered, at which it shows no new loss
PICTURE_DPI = 200  # for bitmaps that are rendered, which keeps a drawing's labels legible

# Pages that need OCR

SCAN_COVERS = 3 / 4  # of its page, since a scan that is fitted to other paper leaves margins
LARGEST_PAGE_NUMBER = 1 / 45  # of the page's longer side. "Vision 2030" in large type is a title.
LONGEST_STAMP = 120  # characters, which is enough for a court's filing line or a fax's header
LEAST_UNMAPPED = 1 / 10  # of a garbled word's characters. Only its spaces and signs show so.
TOP_MARGIN = 0.05  # of the page. It is the narrowest, because titles stand near it.
OTHER_MARGINS = 0.08  # of the page, which text seldom enters

# Paragraphs

WIDEST_PITCH = 3.2  # sizes from line to line. Double spacing is within it.
USUAL_PITCH = 1.5  # sizes, for text that shows no pitch of its own
USUAL_COLUMN = 0.65  # of the page's width, for text that shows no width of its own
SAME_PITCH_IF_WORDS_RUN_ON = 1.45  # times its neighbours', as a formula can push lines apart
SAME_PITCH_OTHERWISE = 1.22  # times the column's. The space between paragraphs adds more.
SAME_SIZE = 1.5  # times the other, since sizes are only estimated
FULL = 0.85  # of its column, for a line with the next word. Some programs wrap by counting letters.
FULL_IF_WORDS_RUN_ON = 0.8  # less, as the words are evidence too
FULL_OTHERWISE = 0.9  # more, as a new paragraph would start in the same way
SHORTEST_PROSE = 16  # letters in a line. Labels and names are mostly shorter.
SHORTEST_CASELESS_PROSE = 28  # more, as no capital tells the items of a list from it
SHORTEST_LONE_LINE = 40  # letters, for a paragraph that has only its first line before a break

# Hyphens

FEWEST_SPLITS = 5  # of different words, from which a document may be one that hyphenates
SHORTEST_WORD = 9  # that counts among them without standing whole elsewhere, unlike "re-sign"
SHORTEST_PART = 5  # of a compound that is known by its first word alone, as "comma-separated" is
TIMES_CHANCE = 3  # Lines end at a hyphen this much more often than compounds would explain.

# Rows

FEWEST_ROWS = 3  # by which a column is known. Two lines may be level by chance.
FEWEST_CLOSE_ROWS = 6  # of bare words without rules or padding. Addresses side by side have fewer.
SAME_BASELINE = 0.15  # sizes, by which the boxes of two fonts differ at the foot
FEWEST_ALIGNED = 3 / 4  # of a table's rows. Lines of two columns are aligned far less by chance.
PADDED_PITCH = 1.7  # sizes. The lines of a list or an address stand closer.
MOST_SEGMENTS_OF_A_GRID = 5000  # Enough for a frame round each cell. More are a drawing.
WIDEST_ROW_GAP = 6  # sizes between a table's rows, which leaves room for a wrapped cell
MOST_PROSE = 1 / 3  # of a table's lines go on a sentence. In a column of text, most do.
MOST_STEPS_UP = 1 / 4  # of the steps from row to row. Columns of text are drawn downwards.
WIDEST_CELL_PITCH = 1.7  # sizes from line to line. Cells are not double-spaced.
WRAPPED_PITCH = 0.85  # of the pitch of rows, which have padding that a cell's lines lack
MOST_LINES_OF_A_FIRST_CELL = 4  # that are no paragraph, such as a name over its address
MOST_LINES_OF_A_TALL_CELL = 12  # More that start above their neighbour are the next column.
SAME_MIDDLE = 0.3  # sizes, by which centred cells differ, as their boxes follow their letters
WIDEST_GAP_IN_A_CELL = 0.8  # sizes between its lines. An empty line is more.

# Running headers and footers

EDGE = 1 / 4  # of the page's height, as a small page may be printed on large paper
MOST_MARGIN_LINES = 4  # in one header or footer, which is enough for a letterhead
NARROWEST_MARGIN_GAP = 0.9  # sizes between it and the text, or about an empty line
SAME_PLACE = 4  # from page to page, since a box follows its letters
SAME_PLACE_IN_A_SCAN = 14  # more, as sheets shift in a feeder
FEWEST_PAGES = 3  # with the same line, unless they are most of the document. Two may be chance.
SMALLEST_TITLE = 1.25  # sizes of the text on its page. A running header is no larger than the text.
FURTHEST_NUMBER = 100  # ahead of the page's own. A higher one may number a ticket or an invoice.

# Bookmarks

MOST_HEADING_LINES = 4  # More are a paragraph.
SAME_HEADING_SIZE = 0.85  # of the largest line with its words. A smaller one only mentions it.

# The file's structure

MOST_SHARED = 32  # resources of a kind, which cost a page less than copying the file would
DEEPEST_TREE = 64  # of pages or fields, which ends a loop in a damaged one
