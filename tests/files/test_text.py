import pytest

from gridmcmc import InputError
from gridmcmc.files.text import decode

pytestmark = pytest.mark.filterwarnings("error::gridmcmc.Notice")

TEXTS = [
    *("name,set\nMüller,1 2\n", "10/01", "#·#\n·#·\n###", "###/#.#/###\n...\n", "é", "16 8\n"),
    *("€;ß;ñ\n", "„Spaß“,1\n", "Šárka’s – œuvre\n", "□■□\n■■■\n□■□", "名前,set\n太郎,1\n"),
]


@pytest.mark.parametrize("text", TEXTS)
def test_each_documented_encoding(text):
    for encoding in (
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-32",
        "utf-16-le",
        "utf-16-be",
        "utf-32-le",
        "cp1252",
    ):
        content = text.encode(encoding, "ignore")
        # UTF-16 without a byte-order mark is recognized by its Latin letters and digits.
        is_recognizable = not encoding.endswith("e") or "■" not in text
        if content.decode(encoding) == text and is_recognizable:
            assert decode(content) == text, encoding


@pytest.mark.parametrize("text", ["#·", "·#/#·", "■□\n□■"])
def test_a_short_image_in_utf_8_is_not_taken_for_windows_1252(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "content", [b"a,b\n\x81,caf\xe9\n", b"\0\0\0\1\0\0", b"\xef\xbb\xbfset\ncaf\xe9"]
)
def test_other_bytes_are_refused(content):
    with pytest.raises(InputError, match="damaged"):
        decode(content)
