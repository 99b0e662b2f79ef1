"""Public datasets, downloaded by checksum. They are other people's, so none is shipped."""

import os
from dataclasses import dataclass
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike
from gridmcmc.options import one_of

_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Dataset:
    file_name: str
    url: str
    sha256: str
    credit: str
    usage: str  # how a command takes the file


DATASETS = {
    "mao-survey": Dataset(
        "mao-survey.csv",
        "https://raw.githubusercontent.com/j-mao/neural-concept-learning/"
        "119f11e67ef997dbd27f359eb9ac94380c2377eb/data.csv",
        "91b06cc6ba4e5b4d67a619c16f77ed6059477d40528d6e91d9ff6241e33e389b",
        "Jerry Mao and volunteers; MIT licence",
        "gridmcmc reproduce number --survey FILE --out DIR",
    ),
    "bigelow-piantadosi": Dataset(
        "bigelow-piantadosi.tsv",
        "https://raw.githubusercontent.com/piantado/Fleet/"
        "87bc8f23d12c40227e9f60181af487c522a83186/Models/GrammarInference-NumberGame/human-data.txt",
        "a0232110a78fcecd0e6c020e8545d785543100fbe9deb79bd2fa1c37fc035499",
        "Bigelow and Piantadosi 2016, doi:10.5334/jopd.19, and their participants",
        "gridmcmc number evaluate FILE",
    ),
    "kumar-completions": Dataset(
        "kumar-chains.csv",
        "https://raw.githubusercontent.com/sreejank/language_and_programs/"
        "515ffc9591dc5a643c8a13158383799d7d18eab6/data/data_grulrep.csv",
        "0f3a0f26628241d6e18e6948225c14fca853adacac2d4eaf17a6a2aa4bc93405",
        "Kumar et al. 2022, arXiv:2205.11558, and their participants; no licence is stated",
        "gridmcmc fit FILE",
    ),
    "set-concepts": Dataset(
        "set-concepts.txt",
        "https://raw.githubusercontent.com/piantado/Fleet/87bc8f23d12c40227e9f60181af487c522a83186/"
        "Models/GrammarInference-SetFunctionLearning/preprocessing/data.txt",
        "23298865119a33f07128522c68428b277b39b50b14a58930d8bfe64e5c8fe304",
        "Piantadosi, Tenenbaum and Goodman 2016, The logical primitives of thought, and their "
        "participants; from Fleet's repository, GPL-3",
        "gridmcmc rules fit FILE",
    ),
}


def fetch(name: str, folder: PathLike | None = None) -> Path:
    """The path of a dataset, which is downloaded unless a copy with its checksum is there.

    `folder` defaults to $GRIDMCMC_DATA, or else to the user's cache.
    """
    import pooch

    dataset = DATASETS[one_of("the dataset", name, DATASETS)]
    place = Path(folder or os.environ.get("GRIDMCMC_DATA") or pooch.os_cache("gridmcmc"))
    path = place / dataset.file_name
    by_hand = (
        f"Download it on any machine from\n  {dataset.url}\n(sha256 {dataset.sha256}), and pass "
        f"it as in `{dataset.usage}`, or save it as {path}."
    )
    pooch.get_logger().setLevel("WARNING")
    try:
        if not path.exists():
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
            checksum = f"sha256:{dataset.sha256}"
            pooch.retrieve(dataset.url, checksum, dataset.file_name, place, None, downloader)
        # Pooch would replace a file that differs, and it may be the user's own.
        if pooch.file_hash(str(path)) == dataset.sha256:
            return path
    except OSError as error:  # also every error of the requests library
        cause = (
            f"{name} could not be downloaded to {place} ({error.strerror or type(error).__name__})."
        )
    except ValueError:
        cause = f"the download of {name} had the wrong checksum, and was not kept."
    else:
        raise InputError(f"{path} differs from the dataset {name}. Move it away, and try again.")
    raise InputError(f"{cause} {by_hand}")
