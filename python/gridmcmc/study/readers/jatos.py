"""What JATOS's metadata.json says about the results beside it."""

from gridmcmc.errors import InputError
from gridmcmc.files.text import decode, parse_json

METADATA = "metadata.json"
TEST_RUN = f"a run started from JATOS's own pages, by its {METADATA}"


def test_run_folders(metadata: bytes) -> set[str]:
    """The folders of the runs that a signed-in researcher started, and not a study link.

    A run's state is not used: one whose last request failed is not FINISHED, yet has every answer.
    """
    text = decode(metadata)
    if '"studyResults"' not in text:  # another program's file of this name
        return set()
    document = parse_json(text)
    try:
        runs = [run for study in document["data"] for run in study["studyResults"]]
        return {f"study_result_{run['id']}" for run in runs if run["workerType"] == "Jatos"}
    except (LookupError, TypeError):
        raise InputError("this is not as JATOS writes it. Export again, or remove it.") from None
