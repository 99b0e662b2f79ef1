"""The steps of one call of `fit` or `evaluate`."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.candidates import load_candidates
from gridmcmc.number.fitting.estimation import Fitted, Job, fit_each
from gridmcmc.number.fitting.figures_of_merit import Figure, figures
from gridmcmc.number.fitting.folds import Folds
from gridmcmc.number.fitting.learner_beliefs import MAX_LEARNERS
from gridmcmc.number.fitting.losses import ANSWERING_NAMES, scored, task_for
from gridmcmc.number.fitting.parameter_fit import FreeModel
from gridmcmc.number.fitting.responses import Examples, Responses
from gridmcmc.number.fitting.results import Evaluation, Fit, ModelComparison, ParticipantScore
from gridmcmc.number.models.prediction import predict_sets
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    thread_count,
    whole_number,
)
from gridmcmc.stats import people
from gridmcmc.stats.answers import PARTICIPANT
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.predictors import Asked
from gridmcmc.stats.variation import Variation
from gridmcmc.stats.variation_fit import fit_variation
from gridmcmc.stats.variation_plan import Vary, checked_plan, notice_of_pooling, planned

_IF_UNSEEN = "this is held out only if the model never saw these data"


class Run:
    def __init__(
        self,
        responses: Responses,
        models: object,
        refit: bool,
        learners: int | None,
        folds: int | None,
        seed: int,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        self._seed, self._threads = checked_seed(seed), thread_count(threads)
        self._progress = checked_progress(progress)
        self._learners = (
            None if learners is None else whole_number("learners", learners, 1, MAX_LEARNERS)
        )
        self.candidates, self.responses = load_candidates(models, responses, refit)
        if learners is not None and not any(isinstance(c, str) for c in self.candidates.values()):
            raise InputError("learners is only for a new fit of fitted or hybrid. Leave it out.")
        self._started = time.perf_counter()
        self._folds = Folds.of(self.responses, folds)
        self._figures: dict[str, list[Figure]] = {}

    def prepare(self, vary: Vary) -> None:
        """For a fit. Refuses now what it cannot do."""
        self._to_fit = {
            label: model if isinstance(model, str) else FreeModel(model)
            for label, model in self.candidates.items()
        }
        free = [model for model in self._to_fit.values() if isinstance(model, FreeModel)]
        names = [*(name for model in free for name in model.scale.names), *ANSWERING_NAMES]
        self._plan = checked_plan(vary, self.responses._answers, names)
        for model in free:
            planned(model.task(self.responses, lambda: None), self._plan)
        notice_of_pooling(self.responses._answers, self._plan)

    def fit_each(self, *first: Job) -> Generator[dict[str, Fitted], None, None]:
        jobs = [*first, *(Job(train) for train, _ in self._folds.splits(self.responses))]
        return fit_each(
            jobs, self._to_fit, self._learners, self._seed, self._threads, self._progress
        )

    def held_out_chances(self, by_fold: Sequence[Mapping[str, Fitted]]) -> dict[str, Floats]:
        return {
            label: self._by_other_folds([found[label].chances for found in by_fold])
            for label in self.candidates
        }

    def variation(self, label: str, by_fold: Sequence[Mapping[str, Fitted]]) -> Variation | None:
        """For "fitted" and "hybrid" only the way of answering varies, on held-out beliefs."""

        def tick() -> None:
            self._progress(f"varying {label}", 0, 0)

        def beliefs(model: Any, sets: Sequence[Examples]) -> Floats:
            return np.asarray(model._infer(sets)[1])

        if not self._plan:
            return None
        if isinstance(free := self._to_fit[label], FreeModel):
            task = free.task(self.responses, tick)
            return fit_variation(task, self._plan, self._seed, free.as_taken)
        table = self._by_other_folds([partial(beliefs, found[label].model) for found in by_fold])
        task = task_for(self.responses, Asked.fixed(table), tick)
        return fit_variation(task, self._plan, self._seed)

    def _by_other_folds(self, by_fold: Sequence[Callable[[Sequence[Examples]], Floats]]) -> Floats:
        table = np.zeros_like(self.responses.sums)
        for fold, predict in enumerate(by_fold):
            rows = np.flatnonzero(self._folds.by_set == fold)
            table[rows] = predict([self.responses.sets[row] for row in rows])
        return table

    def chances_as_they_are(self, noise: float | None) -> dict[str, Floats]:
        answers = {}
        for label, model in self.candidates.items():
            found = predict_sets(
                self.responses.sets,
                model,
                noise=noise,
                top=1,
                threads=self._threads,
                progress=self._progress,
            )
            answers[label] = np.array([entry.probabilities or [0.0] * entry.n for entry in found])
        return answers

    def evaluations(
        self, answers: Mapping[str, Floats], refitted: bool = True, noise: float | None = None
    ) -> dict[str, Evaluation]:
        found = {}
        for label, model in self.candidates.items():
            held_out = self._folds.description
            settings: dict[str, Any] = {
                "model": model,
                "n": self.responses.n,
                "learners": self._learners,
            }
            if not isinstance(model, str):
                settings = model.to_dict() | ({} if noise is None else {"noise": noise})
                if not refitted:
                    held_out = f"nothing was fitted here, so {_IF_UNSEEN}"
                elif model.is_fitted:
                    held_out += f"; but it was fitted before, so {_IF_UNSEEN}"
            self._figures[label] = list(figures(self.responses, answers[label]))
            found[label] = Evaluation(
                model=label,
                kind=self.responses.kind,
                simulated=self.responses.simulated,
                sets=len(self.responses.sets),
                held_out=held_out,
                measures=tuple(figure.measure() for figure in self._figures[label]),
                seconds=self.seconds(),
                intervals_over=self.responses._answers.sampled,
                participants=self._participants(answers[label]),
                settings=settings,
            )
        return found

    def _participants(self, chances: Floats) -> tuple[ParticipantScore, ...]:
        answers = self.responses._answers
        if PARTICIPANT not in answers.labels:
            return ()
        counts = people.by_person(answers).round().astype(int).tolist()
        totals = people.by_person(answers, scored(self.responses, chances).logs).tolist()
        found = map(ParticipantScore, answers.labels[PARTICIPANT].names, counts, totals)
        return tuple(score for score in found if score.participant)

    def comparison(
        self, evaluations: Mapping[str, Evaluation], fits: Mapping[str, Fit]
    ) -> ModelComparison:
        loss = "new_number_loss" if self.responses.kind == "lists" else "log_loss"
        best = people.best_of({label: -e.measure(loss).value for label, e in evaluations.items()})
        totals = {
            label: np.array([score.log_likelihood for score in evaluation.participants])
            for label, evaluation in evaluations.items()
        }
        gain = people.gain_of_mixing([row[:, np.newaxis] for row in totals.values()])
        return ModelComparison(
            best=best,
            evaluations=evaluations,
            fits=fits,
            minus_best={
                label: tuple(map(Figure.minus, row, self._figures[best]))
                for label, row in self._figures.items()
            },
            shares=people.best_shares(totals) if len(totals[best]) else {},
            gain=gain,
            people_differ=people.is_above_zero(gain),
            seconds=self.seconds(),
        )

    def seconds(self) -> float:
        return time.perf_counter() - self._started
