"""Text from files that will be shown in terminals, pages and figures."""

import re
import unicodedata

from gridmcmc.errors import InputError, brief

# These control a terminal, or cannot be written in UTF-8 or SVG.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain_name(text: str) -> str:
    """On one line, and with one spelling for names that look the same."""
    return _UNSHOWABLE.sub("?", " ".join(unicodedata.normalize("NFC", text).split()))


def column_name(text: str) -> str:
    """How a heading is compared: in lower case, with single spaces."""
    return " ".join(text.lower().split())


def escaped(text: str, keep: str = "") -> str:
    """With control characters spelled out, so that different names stay different."""
    return _UNSHOWABLE.sub(lambda c: c[0] if c[0] in keep else ascii(c[0])[1:-1], text)


def stored_text(value: object) -> str:
    """Text that gridmcmc could have written."""
    if not isinstance(value, str) or _UNSHOWABLE.search(value):
        raise InputError(f"{brief(value)} should be one line of plain text.")
    return value


def short(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
