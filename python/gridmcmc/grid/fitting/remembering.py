"""A model that is asked once for each set of images, value of its parameters and level of noise."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from gridmcmc.grid.fitting.probing import probed_form
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models import accuracy, hidden_cells
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.mixture import Mixture
from gridmcmc.grid.models.model import Model, evidences
from gridmcmc.grid.models.parameters import LinearForm
from gridmcmc.grid.models.settings import Settings
from gridmcmc.stats.parameters import Values
from gridmcmc.stats.predictors import Memory


def remembering(model: Model) -> Model:
    """Each part of a mixture has its own memory, since most changes leave it as it was."""
    if type(model) is not Mixture:
        return _Remembering(model, model.name, model.always_exact)
    return Mixture(
        {label: remembering(part) for label, part in model.models.items()}, model.weights
    )


@dataclass(frozen=True, eq=False)
class _Remembering(Model):
    _model: Model
    name: str
    always_exact: bool
    _values: Hashable = ()
    _memory: Memory[Images, LogEstimate] = field(default_factory=Memory)

    def with_parameters(self, values: Values) -> Model:
        own = {n: v for n in values if isinstance(v := getattr(self._model, n, None), int | float)}
        changes = tuple((n, v) for n, v in values.items() if own.get(n) != v)
        return replace(self, _model=self._model.with_parameters(values), _values=changes)

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        is_plain = type(self._model).log_evidences is Model.log_evidences

        def recall(some: Sequence[Images]) -> list[LogEstimate]:
            # A model that takes sets together may draw its random numbers for them together.
            setting = self._values, settings.noise, settings.method, is_plain or tuple(some)
            return self._memory.recall(setting, some, lambda s: evidences(self._model, s, settings))

        is_whole = not any(image.hidden for images in sets for image in images)
        if is_whole or self._model.sees_hidden_cells or not is_plain:
            return recall(sets)
        # The sets of one answer's hidden cells share their completions.
        parts = (recall([*hidden_cells.completions(images, self.name)]) for images in sets)
        return [some[0] if len(some) == 1 else accuracy.log_sum(some)[0] for some in parts]

    def linear_form(
        self, sets: Sequence[Images], free: Sequence[str], settings: Settings
    ) -> LinearForm | None:
        if type(self._model).linear_form is not Model.linear_form:
            return self._model.linear_form(sets, free, settings)
        if not free:
            return super().linear_form(sets, free, settings)
        declared = self._model.parameters(max((images[0].grid for images in sets), key=max))
        is_declared = all(name in declared for name in free)
        return (
            probed_form(self, sets, {n: declared[n] for n in free}, settings)
            if is_declared
            else None
        )

    def _inner_models(self) -> Sequence[Model]:
        return [self._model]
