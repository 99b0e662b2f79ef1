"""While chains labour over examples that no program draws, another model may explain them."""

from dataclasses import replace

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.scene.model import SceneModel
from gridmcmc.grid.models.settings import Settings

# In steps: about a second. Most runs end sooner, and would only be slowed by asking.
_PATIENCE = 5_000_000
_FAR_BETTER = 10  # nats, beyond the scene model's error


class Rival:
    """Called after each round that has not converged. It asks the scene model once."""

    def __init__(self, examples: Images, settings: Settings, notices: list[str]) -> None:
        self._examples, self._notices, self._has_asked = examples, notices, False
        self._settings = replace(settings, method="exact", noise=0.0, top=1)

    def __call__(self, steps: int, log_evidence: float, best: str) -> None:
        if steps < _PATIENCE or self._has_asked:
            return
        self._has_asked = True
        try:
            found = SceneModel().findings(self._examples, self._settings)
        except InputError:  # its limits are no reason to end this run
            return
        error = found.diagnostics.log_evidence_error or 0.0
        if found.log_evidence - 2 * error < log_evidence + _FAR_BETTER:
            return
        message = (
            f"The scene model explains these examples far better (log evidence about "
            f"{found.log_evidence:.0f}, against {log_evidence:.0f} so far), as: "
            f"{found.concepts[0].program}. Try --model scene. The chains go on; their best "
            f"program so far is {best}."
        )
        self._notices.append(notify(message))
