"""Fitting models to several sets of answers side by side."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from gridmcmc.extras import one_torch_thread
from gridmcmc.number.fitting.objective import Objective
from gridmcmc.number.fitting.prior_features import Design, design_for
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.models.fitted.classic import CLASSIC_PRIOR
from gridmcmc.number.models.fitted.correction import cell_features
from gridmcmc.number.models.fitted.model import FittedModel
from gridmcmc.number.models.named_spaces import named_space
from gridmcmc.options import Progress

_ITERATIONS = 60
_SECONDS_BETWEEN_REPORTS = 0.25


def fit_each(
    datasets: Sequence[Responses], kind: str, seed: int, threads: int, progress: Progress
) -> Generator[FittedModel, None, None]:
    """Each fit runs on one thread, so its rounding does not depend on how many there are.

    Closing the generator abandons the fits that remain.
    """
    design = design_for(datasets[0].n)
    # A worker that had to compile the kernels could not be abandoned meanwhile.
    named_space("tenenbaum", design.n)._score([[1]], 0.0)
    abandoned = threading.Event()

    def check() -> None:
        if abandoned.is_set():
            raise CancelledError

    serial_torch = one_torch_thread() if kind == "hybrid" else nullcontext()
    with serial_torch, threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            fits = [pool.submit(_fit, design, data, kind, seed, check) for data in datasets]
            for done, future in enumerate(fits):
                progress("fitting", done, len(fits))
                while wait([future], _SECONDS_BETWEEN_REPORTS).not_done:
                    progress("fitting", done, len(fits))
                yield future.result()
        finally:
            abandoned.set()


def _fit(
    design: Design, responses: Responses, kind: str, seed: int, check: Callable[[], None]
) -> FittedModel:
    check()
    objective = Objective(design, responses, check)
    optimum = minimize(
        objective,
        np.zeros(objective.size),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS, "maxcor": 20},
    )
    learners, answering = objective.parameters(optimum.x)
    model = FittedModel(
        kind, design.n, design.bitsets, design.names, learners, answering, CLASSIC_PRIOR
    )
    if kind != "hybrid":
        return model
    from gridmcmc.number.fitting.correction_training import train_correction

    del objective  # it holds a table of sets by hypotheses
    check()
    answers, beliefs, *_ = model._infer(responses.sets)
    check()
    features = cell_features(responses.sets, answers, beliefs)
    return replace(model, _correction=train_correction(responses, answers, features, seed, check))
