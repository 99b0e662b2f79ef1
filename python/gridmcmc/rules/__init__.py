"""Languages of thought: write a grammar in Python, and learn its rules from labelled items."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads its module on first use, so no command
# pays for another's imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
