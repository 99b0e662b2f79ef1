"""JATOS's results archives: a folder for each run, and a metadata.json that describes them."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from gridmcmc.errors import InputError
from gridmcmc.files.text import decode, parse_json

METADATA = "metadata.json"
TEST_RUN = f"a run started from JATOS's own pages, by its {METADATA}"
SANDBOX_RUN = f"a run in MTurk's sandbox, by JATOS's {METADATA}"
_TEST_WORKERS = {"Jatos": TEST_RUN, "MTSandbox": SANDBOX_RUN}


class Run(NamedTuple):
    """One study result, which has a file for each of its components."""

    folder: PurePosixPath
    reason_to_leave_out: str = ""
    prolific_id: str = ""


def run_folder(path: PurePosixPath) -> PurePosixPath | None:
    return next((p for p in path.parents if re.fullmatch(r"study_result_\d+", p.name)), None)


def described_runs(metadata: bytes, folder: PurePosixPath) -> list[Run]:
    """A run's state is ignored: one whose last request failed is not FINISHED, yet is whole."""
    text = decode(metadata)
    if '"studyResults"' not in text:  # another program's file of this name
        return []
    document = parse_json(text)
    try:
        return [
            Run(
                folder / f"study_result_{run['id']}",
                _TEST_WORKERS.get(run["workerType"], ""),
                str((run.get("urlQueryParameters") or {}).get("PROLIFIC_PID") or ""),
            )
            for study in document["data"]
            for run in study["studyResults"]
        ]
    except (LookupError, TypeError, AttributeError):
        raise InputError("this is not as JATOS writes it. Export again, or remove it.") from None
