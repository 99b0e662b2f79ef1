"""`python -m gridmcmc` is the `gridmcmc` command."""

from gridmcmc.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
