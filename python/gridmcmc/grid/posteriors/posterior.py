"""The result of inference, and what can be done with it."""

import html
import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import InputError, located, notify
from gridmcmc.files.frames import make_frame
from gridmcmc.files.records import AsDict, as_data
from gridmcmc.files.storage import PathLike, checked_path, strict_json, write_atomically
from gridmcmc.files.text import parse_json, read_text
from gridmcmc.grid.images.image import Images, refuse_hidden
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.core_calls import core_errors
from gridmcmc.grid.models.findings import Findings
from gridmcmc.grid.models.model import Model, by_method, evidences
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.program.model import GrammarModel, exact_graph
from gridmcmc.grid.models.settings import (
    AUTO,
    EVIDENCE_MAX_STEPS,
    EVIDENCE_TOLERANCE,
    MAX_DRAWS,
    Settings,
)
from gridmcmc.grid.posteriors import posterior_file
from gridmcmc.grid.posteriors.non_members import check_support
from gridmcmc.options import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True, repr=False)
class Posterior(Findings, AsDict):
    """What a model makes of some examples.

    Attributes:
        examples: As they were read, like `non_members`.
        model: The model, with its settings.
        method: The one that was really used: "mcmc", "exact", or "bounded" if a sum left out
            enough to show.
        noise: The chance that a cell flips, after any fallback.
        seed: The one that was given.
        log_evidence: log P(examples); an estimate under MCMC.
        concepts: The leading concepts. `unlisted_mass` is the mass of the rest.
        programs: The leading programs; their log posteriors are estimates under MCMC.
        templates: The mass of each sequence of action names, such as "GROW START GROW".
        samples: New images from the posterior, before noise.
        slips: With noise, for each example the cells that the best program treats as flipped.
        cell_probabilities: Under the pixel model, each cell's posterior mean, row by row.
        models: Under a mixture, the `ModelShare` of each part.
        diagnostics: How far to trust all this.
        notices: The warnings that were issued, and a remark if independent cells do better.
        seconds: The time spent computing.
        gridmcmc_version: The version that computed it.

    Example:
        >>> posterior = gridmcmc.infer(["111/000/000", "000/000/111"], method="exact")
        >>> posterior.concepts[0].program, len(posterior.draw(4))
        ('GROW(...,3)', 4)
    """

    examples: Images
    model: Model
    noise: float
    seed: int
    notices: tuple[str, ...]
    seconds: float
    gridmcmc_version: str = __version__
    non_members: Images = field(default_factory=Images)

    def draw(self, count: int = 6, *, seed: int = 0) -> Images:
        """New images from the posterior predictive, before noise."""
        settings, count = self._settings(seed), whole_number("count", count, 0, MAX_DRAWS)
        with core_errors():
            return self.model.draw_from(self.examples, self, count, settings)

    def draw_programs(self, count: int = 6, *, seed: int = 0) -> list[str]:
        """Programs from the posterior: independent and exact, or picked from the chains."""
        settings, count = self._settings(seed), whole_number("count", count, 0, MAX_DRAWS)
        language = self._language()
        if self._draws is None:
            with core_errors():
                graph = exact_graph(language, self.examples, settings)
                programs = graph.draw_programs(count, settings.seed)
        else:
            random = np.random.default_rng(settings.seed)
            programs = random.choice(self._draws.programs.ravel(), count)
        return [language.text(program) for program in programs.tolist()]

    def log_predictive(self, queries: ImageSource, *, threads: int | None = None) -> list[float]:
        """log P(query | examples) for each query, by this posterior's method and noise.

        Each is a float that also has a `standard_error` from MCMC, and bounds `low` and `high`
        from any sums that were cut short. A Notice says when those matter.
        """
        settings = self._settings(self.seed, threads)
        images = read_images(queries, grid=self.examples[0].grid, noun="query")
        shared = self.model._log_predictives(self.examples, images, self, settings)
        found = [*map(accuracy.approximate, shared)] if shared else self._ratios(images, settings)
        for doubt in accuracy.doubts(self.model.name, "a log predictive", found):
            notify(doubt)
        return [*found]

    def membership(self, images: ImageSource, *, threads: int | None = None) -> list[float]:
        """For each image, the chance that it belongs: the mass of the concepts that accept it.

        An image is judged as it is, without noise. Each chance knows its errors, as in
        `log_predictive`.
        """
        check_support(self.model, "membership")
        asked = read_images(images, grid=self.examples[0].grid, noun="query")
        refuse_hidden(asked, "membership")
        settings = self._settings(self.seed, threads)
        solve = partial(self.model.memberships, asked, self.examples, self)
        found = by_method(self.model, "mcmc" if self._draws else AUTO, settings, solve)
        for doubt in accuracy.doubts(self.model.name, "a membership", found):
            notify(doubt)
        return found

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """A figure of the examples, concepts, programs and samples.

        It is saved if `path` is given, and drawn into the axes `ax` if those are.
        """
        from gridmcmc.grid.posteriors.posterior_figure import posterior_figure

        return posterior_figure(self.examples, self, path, ax)

    def to_frame(self) -> "DataFrame":
        """The listed concepts as a table, with the columns rank, concept and mass."""
        rows = [(rank, c.program, c.mass) for rank, c in enumerate(self.concepts, 1)]
        return make_frame(["rank", "concept", "mass"], rows)

    def to_arviz(self) -> Any:
        """The chains as ArviZ data: log_score, length, and an indicator for each template."""
        if self._draws is None:
            raise InputError(
                "this posterior has no chains. The program and chunk models keep them, with "
                'method="mcmc".'
            )
        from gridmcmc.grid.posteriors.arviz_export import to_arviz

        return to_arviz(self._language(), self._draws, list(self.templates))

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc sample --json` prints."""
        return super().to_dict() | {
            "model": self.model.name,
            "model_settings": self.model.to_dict(),
            "log_evidence": self.log_evidence if self.log_evidence > -math.inf else None,
            "concepts": as_data([*self.concepts]),
            "unlisted_mass": self.unlisted_mass,
            "programs": as_data([*self.programs]),
            "cell_probabilities": [list(row) for row in self.cell_probabilities or ()] or None,
            "notices": list(self.notices),
        }

    def save(self, path: PathLike) -> None:
        """Write a versioned JSON file that `Posterior.load` reads back whole."""
        document = posterior_file.to_document(
            self.to_dict(), self.model, self.examples, self._draws
        )
        write_atomically(path, strict_json(document) + "\n")

    @classmethod
    def load(cls, path: PathLike, *, model: ModelSource | None = None) -> "Posterior":
        """Read a file from `save`, or from `gridmcmc sample --out`.

        A file holds no code. If its model was your own, give it as `model` to draw from it again.
        """
        with located(checked_path(path)):
            fields = posterior_file.from_document(parse_json(read_text(path)))
            if model is not None:
                stored, fields["model"] = fields["model"].to_dict(), as_model(model)
                if fields["model"].to_dict() != stored:
                    raise InputError(f"it was made with another model: {stored}. Give that one.")
            posterior = cls(**fields)
        gap = posterior.diagnostics.log_evidence_gap or 0.0
        if posterior.method == "exact" and gap >= accuracy.NEGLIGIBLE:
            doubt = accuracy.not_exact(posterior.model.name, "the log evidence", gap)
            notify(f"{path} was stored as exact by version 0.2. {doubt} Infer it again.")
        return posterior

    def _ratios(self, queries: Images, settings: Settings) -> list[accuracy.Approximate]:
        given = accuracy.evidence_of(self)
        if given.gap >= accuracy.NEGLIGIBLE and self.method != "mcmc":
            # A stored posterior may be from a version whose sums missed more.
            [given] = evidences(self.model, [self.examples], settings)
        joints = evidences(
            self.model, [Images((*self.examples, query)) for query in queries], settings
        )
        return [accuracy.log_conditional(self.model.name, joint, given) for joint in joints]

    def _language(self) -> Language:
        if not isinstance(self.model, GrammarModel):
            raise InputError(f"the {self.model.name} model has no drawing programs; see .concepts.")
        return self.model._language(self.examples[0].grid)

    def _settings(self, seed: int, threads: int | None = None) -> Settings:
        """For further work with this posterior, if there is one."""
        if self.log_evidence == -math.inf:
            raise InputError(
                "there is no posterior, because nothing draws the examples. Infer with noise."
            )
        settings = Settings.checked(
            method="mcmc" if self.method == "mcmc" else "exact",
            noise=self.noise,
            seed=seed,
            threads=threads,
            tolerance=EVIDENCE_TOLERANCE,
            max_steps=EVIDENCE_MAX_STEPS,
        )
        return replace(settings, non_members=self.non_members)

    def __repr__(self) -> str:
        best = f"{self.concepts[0].program} ({self.concepts[0].mass:.3f})" if self.concepts else ""
        return f"<Posterior of {len(self.examples)} examples by {self.method}: {best or 'empty'}>"

    def _repr_html_(self) -> str:
        rows = [("Examples", self.examples._repr_html_())]
        rows += [("Non-members", self.non_members._repr_html_())] if self.non_members else []
        rows += [("Concept", concept._repr_html_()) for concept in self.concepts[:5]]
        rows += [("Samples", self.samples._repr_html_())]
        rows += [("Note", html.escape(notice)) for notice in self.notices]
        cells = "".join(
            f'<tr><th>{name}</th><td style="text-align:left">{body}</td></tr>'
            for name, body in rows
        )
        return f"<table>{cells}</table>"
