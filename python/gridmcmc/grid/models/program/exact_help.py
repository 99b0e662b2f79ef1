"""What the exact method can tell the sampler, where that takes little work."""

import math
from dataclasses import dataclass
from functools import cached_property

from gridmcmc import _core
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.core_calls import observed
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.settings import Settings

# Of the exact method's own limits: a few tenths of a second, and about 150 MB.
SMALL_BUDGET = 1 / 8


@dataclass(frozen=True)
class ExactHelp:
    """The exact posterior of the examples without noise."""

    graph: _core.ProgramGraph
    noise: float
    log_no_flip: float  # the chance that no cell flips, and no non-member is a slip

    @property
    def is_check(self) -> bool:
        """Whether this is the very posterior that the chains sample."""
        return self.noise == 0

    @property
    def log_evidence_floor(self) -> float:
        """Without noise, the evidence itself."""
        return self.graph.log_evidence() + self.log_no_flip

    def starts(self, count: int, seed: int) -> list[int]:
        """Independent draws, so that chains which get different ones still share nothing."""
        programs: list[int] = self.graph.draw_programs(count, seed % 2**64).tolist()
        return programs

    def template_distance(self, summary: _core.Summary) -> float:
        """The total variation between the chains' template masses and the exact ones."""
        shared = sum(
            math.exp(min(log_mass, self._templates.get(template, -math.inf)))
            for template, log_mass in summary.templates()
        )
        return max(0.0, 1 - shared)

    @cached_property
    def _templates(self) -> dict[int, float]:
        return dict(self.graph.templates())


def exact_help(
    language: Language, examples: Images, settings: Settings, budget: float = SMALL_BUDGET
) -> ExactHelp | None:
    """None if the help is turned off, costs more than the budget, or has nothing to say."""
    if not settings.exact_help:
        return None
    try:
        graph = _core.ProgramGraph(
            language.core,
            observed(examples),
            settings.threads,
            settings.report_solving,
            budget,
            observed(settings.non_members),
        )
    except _core.TooLarge:
        return None
    if settings.noise > 0 and graph.log_evidence() == -math.inf:
        return None
    cells = sum(math.prod(image.grid) - image.hidden.bit_count() for image in examples)
    return ExactHelp(
        graph, settings.noise, (cells + len(settings.non_members)) * math.log1p(-settings.noise)
    )
