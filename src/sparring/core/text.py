"""Reading and showing text that somebody else wrote."""

import math
import re

from sparring.core.errors import SparringError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Controls other than tab and newline, direction overrides, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decoded(content: bytes) -> str:
    """A text file as any editor saves it, with plain line ends."""
    import charset_normalizer

    # Its own ranking can take short UTF-8 for a code page, so all that decode are kept.
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    best = min(matches, key=lambda match: (not match.bom, match.encoding != "utf_8"), default=None)
    if best is None:
        raise SparringError("This is not a text file.")
    return re.sub(r"\r\n?", "\n", str(best))


def printable(text: str) -> str:
    """`text` with whatever a terminal would obey spelt out as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Like `printable`, for a name."""
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
