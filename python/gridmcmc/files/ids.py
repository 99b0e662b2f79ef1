"""When two cells name the same participant, problem or group."""

import re
from dataclasses import dataclass, field
from unicodedata import normalize

from gridmcmc.errors import brief, notify

# Three zeros after a point may group thousands.
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]00?)?")


def id_key(text: str) -> str:
    """Whole numbers are compared by value, addresses in any case, and other text as it is."""
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1].lstrip("0") or "0"
    return normalize("NFC", text.lower() if "@" in text else text)


@dataclass
class Ids:
    """Ids that differ only in case or spacing stay apart, and the first such pair gets a notice."""

    kind: str
    source: str = ""  # the file that a notice names
    is_private: bool = False  # whether a notice must leave the ids out
    minds_zeros: bool = False  # whether 01 and 001 may have been meant as different names
    _spellings: dict[str, str] = field(default_factory=dict)
    _alike: dict[str, tuple[str, str]] = field(default_factory=dict)
    _has_told: bool = False

    def of(self, text: str, place: str) -> str:
        """The id as it was first spelled."""
        if text in self._spellings:
            return self._spellings[text]
        spelling, key = normalize("NFC", text), id_key(text)
        if key not in self._spellings:
            self._compare(key, spelling, place)
        first = self._spellings[text] = self._spellings.setdefault(key, spelling)
        if first != spelling and self.minds_zeros and "0" in (first[0], spelling[0]):
            self.minds_zeros = False
            notify(
                f"{self.source}{place}: {brief(spelling)} counts as the same {self.kind} as "
                f"{brief(first)}."
            )
        return first

    def _compare(self, key: str, spelling: str, place: str) -> None:
        loose = "".join(normalize("NFKC", key).casefold().rstrip(".").split())
        first, first_place = self._alike.setdefault(loose, (spelling, place))
        if first != spelling and not self._has_told:
            self._has_told = True
            both = "" if self.is_private else f" ({brief(first)} and {brief(spelling)})"
            notify(
                f"{self.source}{first_place} and {place} name their {self.kind} almost "
                f"alike{both}, and count as two. If they are one, spell them the same."
            )
