"""Models of how people learn a concept from a few examples."""

import lazy_loader

__version__ = "0.3.0"

# The public names are listed in __init__.pyi. Each loads its module on first use, so no command
# pays for another's imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
