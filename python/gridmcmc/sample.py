"""`python -m gridmcmc.sample` is `gridmcmc sample`."""

import sys

from gridmcmc.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main(["sample", *sys.argv[1:]]))
