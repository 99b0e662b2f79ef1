"""Checks on the names of hypotheses, families and model files."""

from gridmcmc.errors import InputError, brief
from gridmcmc.files.storage import PathLike, check_writable, checked_path

MODEL_SUFFIX = ".safetensors"


def printable_name(name: object) -> str:
    """Names are printed in tables, so they must not hold line breaks or control characters."""
    if not isinstance(name, str) or not name.isprintable():
        raise InputError(f"the name {brief(name)} is not one line of plain text. Change it.")
    return name


def check_model_path(path: PathLike) -> None:
    """`load_model` goes by the suffix, so a model under another name could not be opened."""
    if checked_path(path).suffix.lower() != MODEL_SUFFIX:
        raise InputError(f"{path}: a model's name must end in {MODEL_SUFFIX}.")
    check_writable(path)
