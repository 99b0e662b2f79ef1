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
        memory = Memory[Images, LogEstimate](_takes_together(model))
        return _Remembering(model, model.name, model.always_exact, _memory=memory)
    return Mixture(
        {label: remembering(part) for label, part in model.models.items()}, model.weights
    )


def _takes_together(model: Model) -> bool:
    return type(model).log_evidences is not Model.log_evidences


@dataclass(frozen=True, eq=False)
class _Remembering(Model):
    _model: Model
    name: str
    always_exact: bool
    _values: Hashable = ()
    _memory: Memory[Images, LogEstimate] = field(kw_only=True)

    def with_parameters(self, values: Values) -> Model:
        own = {n: v for n in values if isinstance(v := getattr(self._model, n, None), int | float)}
        changes = tuple((n, v) for n, v in values.items() if own.get(n) != v)
        return replace(self, _model=self._model.with_parameters(values), _values=changes)

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        def recall(some: Sequence[Images]) -> list[LogEstimate]:
            setting = self._values, settings.noise, settings.method
            return self._memory.recall(setting, some, lambda s: evidences(self._model, s, settings))

        is_whole = not any(image.hidden for images in sets for image in images)
        if is_whole or self._model.sees_hidden_cells or _takes_together(self._model):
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
        if not set(free) <= set(declared):
            return None
        return probed_form(self, sets, {name: declared[name] for name in free}, settings)

    def _inner_models(self) -> Sequence[Model]:
        return [self._model]
