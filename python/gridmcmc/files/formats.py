"""Telling a file's format from its first bytes."""

import re

from gridmcmc.errors import InputError
from gridmcmc.files.text import decode

ZIP_MARK = b"PK\x03\x04"

_ARRAYS = rb"\x93NUMPY|MATLAB \d\.\d MAT-file|PK\x03\x04.{26}[^\0]{0,200}\.npy"
_AS_PNG = "Save it as PNG."
_AS_TABLE = "Save it as CSV or .xlsx."
# The formats that are neither text nor a workbook: how each begins, its name, and the remedy.
_OTHERS = [
    (_ARRAYS, "a file of arrays", _AS_TABLE),
    (rb"%PDF", "a PDF file", _AS_PNG),
    (rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg", "an SVG picture", _AS_PNG),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)", "an XML or HTML file", _AS_TABLE),
    (rb"\{\\rtf", "rich text (RTF)", "Save it as plain text."),
    (rb"\xd0\xcf\x11\xe0", "an old .xls workbook, or a locked one", _AS_TABLE),
    (rb"PK\x03\x04.{26}mimetype", "an OpenDocument file", _AS_TABLE),
    (rb"\x1f\x8b|RD[XA]\d\n", "a gzip or R data file", _AS_TABLE),
    (
        rb"\x80[\x02-\x05]|PK\x03\x04.{26}[^\0]*data\.pkl",
        "a pickle, which could run code",
        _AS_TABLE,
    ),
    (rb"\x89HDF|PAR1\x15|ARROW1|\$FL[23]@", "an HDF5, Parquet, Arrow or SPSS file", _AS_TABLE),
]


def holds_arrays(content: bytes) -> bool:
    return _begins(content, _ARRAYS)


def text_or_workbook(content: bytes) -> str | bytes:
    """The file's text, or the bytes of a workbook. Other formats are refused by name."""
    for start, kind, remedy in _OTHERS:
        if _begins(content, start):
            raise InputError(f"this is {kind}, and cannot be read here. {remedy}")
    return content if content.startswith(ZIP_MARK) else decode(content)


def _begins(content: bytes, pattern: bytes) -> bool:
    return bool(re.match(pattern, content[:2000], re.DOTALL))
