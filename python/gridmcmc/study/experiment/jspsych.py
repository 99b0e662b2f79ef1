"""The pinned release of jsPsych, from its public address or from npm."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from gridmcmc.errors import InputError

PACKAGE = "jspsych@8.3.0"
ADDRESS = f"https://unpkg.com/{PACKAGE}/"
SOURCES = ("cdn", "npm")
FOLDER = "jspsych/"

SCRIPT, STYLE = "dist/index.browser.min.js", "css/jspsych.css"
INTEGRITY = {
    SCRIPT: "sha384-PPMNzYQfqrWFhrOxhpwxXmKK+LDH//fBCLsvA/JIRHOfiuOcZ2j8wJhqo87V4R4B",
    STYLE: "sha384-+gGUkbtw2BJWSroKW2jzIEXGe7KxdycJ0Bo+CqzpIOSBHOYEHHRWETaV+v2mpdWX",
}

_NPM_SECONDS = 120
_FIX = "Try again, or use --jspsych cdn."


def tags(source: str) -> str:
    """The HTML that loads jsPsych."""

    def link(attribute: str, name: str) -> str:
        # A browser cannot check the hash of a file:// script, so `fetch` checks a copy's.
        if source == "npm":
            return f'{attribute}="{FOLDER}{name}"'
        return f'{attribute}="{ADDRESS}{name}" integrity="{INTEGRITY[name]}" crossorigin'

    return f'<script {link("src", SCRIPT)}></script>\n<link rel="stylesheet" {link("href", STYLE)}>'


def fetch() -> dict[str, bytes]:
    """The pinned files by name. Packing runs no install script and brings no other package."""
    npm = shutil.which("npm")
    if npm is None:
        raise InputError("npm is not on the PATH. Install Node.js, or use --jspsych cdn.")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            packed = subprocess.run(
                [npm, "pack", PACKAGE, "--prefer-offline", "--ignore-scripts", "--loglevel=error"],
                cwd=scratch,
                capture_output=True,
                timeout=_NPM_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"npm did not fetch {PACKAGE} ({error}). {_FIX}") from None
        if packed.returncode:
            said = packed.stderr.decode(errors="replace").strip()[:400]
            raise InputError(f"npm did not fetch {PACKAGE}. {_FIX} It said:\n{said}")
        files = dict(item for path in Path(scratch).glob("*.tgz") for item in _unpack(path).items())
    for name, pinned in INTEGRITY.items():
        digest = hashlib.sha384(files.get(name, b"")).digest()
        if f"sha384-{base64.b64encode(digest).decode()}" != pinned:
            raise InputError(f"npm's {name} does not match the hash pinned for {PACKAGE}. {_FIX}")
    return files


def _unpack(path: Path) -> dict[str, bytes]:
    try:
        with tarfile.open(path) as archive:
            members = {name: archive.extractfile(f"package/{name}") for name in INTEGRITY}
            return {name: member.read() for name, member in members.items() if member}
    except (tarfile.TarError, KeyError, EOFError):
        raise InputError(f"npm's archive of {PACKAGE} is damaged. {_FIX}") from None
