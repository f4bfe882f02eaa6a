"""Characters that travel through Docling in disguise, as its HTML reader would drop or alter them.

`prepare/` puts a stand-in in each one's place, and `bundle/` changes it back. The stand-ins are
Unicode's noncharacters, which are reserved for such use and so belong in no document.
"""

JOINERS = "\u200c\u200d"  # of zero width. Persian and the Indic scripts spell with them.
PUNCTUATION = "\u2010\u2011\u2012\u2013\u2014\u2015\u2018\u2019\u201c\u201d\u2026"

# Each is as long as its character, both in UTF-8 and as an escape in JSON.
STAND_INS = {character: chr(0xFDD0 + n) for n, character in enumerate(JOINERS + PUNCTUATION)}

# A stock Docling loads no picture of a page, but keeps the link on its caption. So an embedded
# picture travels as that link, with its size. One without a caption gets this for a caption.
PICTURE_LINK = "data:image/{kind};width={width};height={height};base64,"
NO_CAPTION = "\N{OBJECT REPLACEMENT CHARACTER}"
