import pytest

from gridmcmc import Notice
from gridmcmc.files.text import decode

pytestmark = pytest.mark.filterwarnings("error::gridmcmc.Notice")

TEXTS = [
    *("name,set\nMüller,1 2\n", "10/01", "#·#\n·#·\n###", "###/#.#/###\n...\n", "é", "16 8\n"),
    *("€;ß;ñ\n", "„Spaß“,1\n", "Šárka’s – œuvre\n", "□■□\n■■■\n□■□", "名前,set\n太郎,1\n"),
]


@pytest.mark.parametrize("text", TEXTS)
def test_each_documented_encoding(text):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be", "cp1252":
        content = text.encode(encoding, "ignore")
        # UTF-16 without a byte-order mark is recognized by its Latin letters and digits.
        is_recognizable = not encoding.endswith("e") or "■" not in text
        if content.decode(encoding) == text and is_recognizable:
            assert decode(content) == text, encoding


def test_a_stray_byte_is_pointed_out_and_spoils_no_other_letter():
    with pytest.warns(Notice, match="names.csv mixes UTF-8 with another encoding, first in line 2"):
        assert decode("Müller\n".encode() + b"caf\xe9", "names.csv") == "Müller\ncaf\ufffd"
    with pytest.warns(Notice, match="mixes UTF-8"):
        decode("Müller\n".encode() + "été".encode("cp1252"))


def test_a_byte_that_windows_1252_lacks_spoils_nothing_else():
    assert decode(b"a,b\n\x81,caf\xe9\n").endswith(",café\n")
