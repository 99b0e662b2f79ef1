"""Names that are short enough for a figure, and still tell its series apart."""

from collections.abc import Iterable


def distinct_labels(names: Iterable[str], width: int) -> dict[str, str]:
    """A long name loses its middle. If two would then look alike, all get their number in front."""
    names = list(names)
    labels = [_shortened(name, width) for name in names]
    if len(set(labels)) < len(labels):
        labels = [f"[{n}] {_shortened(name, width - 4)}" for n, name in enumerate(names, 1)]
    return dict(zip(names, labels, strict=True))


def _shortened(name: str, width: int) -> str:
    return name if len(name) <= width else f"{name[: (width - 1) // 2]}…{name[-(width // 2) :]}"
