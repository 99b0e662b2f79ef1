"""Commands in a process of their own, under the conditions that go wrong."""

import os
import signal
import subprocess
import sys

import pytest

SIGKILL = 9  # Windows has no signal.SIGKILL, and its tests must still be collected

# The limits are set after the libraries have loaded, whose own needs differ between machines.
_LIMITED = """
import importlib, resource, signal, sys
from gridmcmc.cli.main import main
spare_megabytes, file_bytes, preload, *words = sys.argv[1:]
for name in preload.split():
    importlib.import_module(name)
if spare_megabytes:
    in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + int(spare_megabytes) * 2**20,) * 2)
if file_bytes:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(file_bytes),) * 2)
sys.exit(main(words))
"""


def run_limited(*words, spare_megabytes="", file_bytes="", preload="numpy", cwd=None):
    """The exit code and error output, with little memory to spare or a disk that fills up."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's resource limits")
    arguments = map(str, [spare_megabytes, file_bytes, preload, *words])
    done = subprocess.run(
        [sys.executable, "-B", "-c", _LIMITED, *arguments],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=120,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stderr


def interrupt(*words, sent=signal.SIGINT, cwd=None):
    """The exit code, output and error output of a command signalled at its first progress line."""
    if os.name != "posix":
        pytest.skip("needs POSIX signals")
    with subprocess.Popen(
        [sys.executable, "-m", "gridmcmc", *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while (line := process.stderr.readline()).startswith("note:"):
                pass
            assert line, "the command ended before it showed progress"
            process.send_signal(sent)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "Traceback" not in err, err
    return process.returncode, out, err
