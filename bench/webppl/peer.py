"""Installing WebPPL, and running our models in it."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
WEBPPL = HERE / "node_modules" / "webppl" / "webppl"
FORMS = ("latent", "summed")


@dataclass(frozen=True)
class Chain:
    names: list[str]
    templates: NDArray[np.uint8]  # for each step, an index into `names`
    scores: NDArray[np.float64]
    marks: list[tuple[float, int]]  # seconds, and the steps taken by then


def install() -> None:
    """It appears whole or not at all, since another process may be installing it too."""
    if WEBPPL.exists():
        return
    if not shutil.which("npm"):
        raise SystemExit("WebPPL is installed with npm, which is missing. Install Node.js and npm.")
    command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    with tempfile.TemporaryDirectory(dir=HERE) as name:
        folder = Path(name)
        shutil.copy(HERE / "package.json", folder)
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        try:
            (folder / "node_modules").rename(HERE / "node_modules")
        except OSError:
            if not WEBPPL.exists():
                raise


def run_webppl(program: Path, seed: int, **arguments: object) -> str:
    """What the program prints. It sees the package in grid/, and the arguments as `argv`."""
    # Without --no-debug, WebPPL keeps a stack for error messages, which slows it.
    command = ["node", str(WEBPPL), str(program), "--no-debug", f"--random-seed={seed}"]
    command += ["--require", str(HERE / "grid"), "--"]
    command += [f"--{name}={value}" for name, value in arguments.items()]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"WebPPL failed on {program}:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_chain(form: str, examples: list[str], budget: float, seed: int) -> Chain:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        images = ",".join(examples)
        run_webppl(
            HERE / "chain.wppl", seed, form=form, examples=images, budget=budget, folder=folder
        )
        return Chain(
            templates=np.fromfile(folder / "templates.uint8", np.uint8),
            scores=np.fromfile(folder / "scores.float64", np.float64),
            **json.loads((folder / "chain.json").read_text()),
        )
