import math

import numpy as np
import pytest

from gridmcmc import InputError, _core, infer
from support import TWO_DIAGONALS


@pytest.fixture
def arviz():
    """Its first import of a day writes a file, for which the workers would race as they start."""
    import arviz

    return arviz


def autoregressive(correlation, offsets, length=999):
    chains = np.random.default_rng(0).normal(size=(len(offsets), length))
    for step in range(1, length):
        chains[:, step] += correlation * chains[:, step - 1]
    return chains + np.array(offsets)[:, np.newaxis]


@pytest.mark.parametrize("correlation", [-0.3, 0, 0.5, 0.95])
@pytest.mark.parametrize("offsets", [[0, 0], [0, 0, 0, 0], [0, 0, 0, 2]])
def test_rhat_and_ess_match_arviz(arviz, correlation, offsets):
    chains = autoregressive(correlation, offsets)
    assert _core.split_rhat(chains) == pytest.approx(float(arviz.rhat(chains, method="split")))
    assert _core.effective_sample_size(chains) == pytest.approx(
        float(arviz.ess(chains, method="mean")), rel=0.01
    )


def test_constant_chains_are_not_called_mixed():
    assert math.isnan(_core.split_rhat(np.full((4, 100), -22.3)))
    assert math.isnan(_core.effective_sample_size(np.full((4, 100), -22.3)))
    assert _core.split_rhat([[1.0] * 100, [2.0] * 100]) == math.inf


def test_exported_chains_give_the_reported_diagnostics(arviz):
    posterior = infer(TWO_DIAGONALS)
    exported = posterior.to_arviz().posterior
    indicators = exported["in_template"]
    assert indicators.dims == ("chain", "draw", "template")
    assert float(indicators.sel(template="GROW START GROW").mean()) == pytest.approx(
        posterior.templates["GROW START GROW"], abs=0.02
    )
    monitored = [exported["log_score"].values, *np.moveaxis(indicators.values, 2, 0)[:3]]
    assert posterior.diagnostics.rhat == pytest.approx(
        max(float(arviz.rhat(series, method="split")) for series in monitored)
    )
    assert posterior.diagnostics.ess == pytest.approx(
        min(float(arviz.ess(series, method="mean")) for series in monitored), rel=0.01
    )


def test_an_exact_posterior_has_no_chains_to_export():
    with pytest.raises(InputError, match="no chains"):
        infer(TWO_DIAGONALS, method="exact").to_arviz()
