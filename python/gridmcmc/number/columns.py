"""The columns that the number game's tables share."""

import re
from collections.abc import Sequence

from gridmcmc.files.cells import TRUTH, named, word
from gridmcmc.files.columns import NON_MEMBERS, AnyColumn, Column


def _are_lists(texts: Sequence[str]) -> bool:
    return any(re.fullmatch(r"\W*\d+([ ,;_]+\d+)+\W*", text) for text in texts)


def _are_answers(texts: Sequence[str]) -> bool:
    return any(word(text) in TRUTH or re.fullmatch(r"[\d\W]+", text) for text in texts)


SET = Column(
    "set",
    "set prompt examples sets example numbers",
    str,
    holds=_are_lists,
    stems="example examples ex x number",
    content="sets",
)
ANSWER = Column("answer", "answer response", str, holds=_are_answers, content="answers")
ROOM = Column("room", "room", str, named)
LARGEST_NUMBER = Column("n", "n", word)
ONLY_MEMBERS: dict[AnyColumn, str] = {
    NON_MEMBERS: "holds non-members, which only `number predict` takes."
}
