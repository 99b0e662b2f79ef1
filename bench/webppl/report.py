"""The comparison as Markdown tables and as a figure."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measures import TARGET, Run
from peer import FORMS

from gridmcmc.files.figures import new_figure, save_figure

Results = dict[str, dict[str, list[Run]]]  # by case, then by sampler
LABELS = {"gridmcmc": "gridmcmc", "summed": "WebPPL, summed out", "latent": "WebPPL, latent"}
COLORS = {"gridmcmc": "#0072b2", "summed": "#d55e00", "latent": "#666666"}


@dataclass(frozen=True)
class Medians:
    steps: float
    template_ess: float
    score_ess: float | None
    seconds: float
    is_bound: bool  # the true time to the target is longer than `seconds`
    last_error: float

    @classmethod
    def of(cls, runs: list[Run]) -> "Medians":
        scores = [run.score_ess_per_second for run in runs if run.score_ess_per_second is not None]
        return cls(
            steps=median(run.steps_per_second for run in runs),
            template_ess=median(run.template_ess_per_second for run in runs),
            score_ess=median(scores) if scores else None,
            seconds=median(min(run.seconds_to_target, run.curve[-1][0]) for run in runs),
            is_bound=median(run.seconds_to_target for run in runs) == math.inf,
            last_error=median(run.curve[-1][1] for run in runs),
        )


def tables(results: Results) -> str:
    figures, ratios = [], []
    for case, by_sampler in results.items():
        medians = {sampler: Medians.of(runs) for sampler, runs in by_sampler.items()}
        figures += [[f"`{case}`", LABELS[name], *_figures(medians[name])] for name in LABELS]
        peers = [medians[form] for form in FORMS]
        ratios.append([f"`{case}`", *_ratios(medians["gridmcmc"], peers)])
    rates = ["steps/s", "effective samples/s, leading template", "effective samples/s, log score"]
    return "\n\n".join(
        [
            _table(["case", "sampler", *rates, f"seconds to {TARGET}", "last error"], figures),
            "gridmcmc over the better form of WebPPL in each column:",
            _table(["case", *rates, f"sooner to {TARGET}"], ratios),
        ]
    )


def plot(results: Results, path: Path) -> None:
    import matplotlib

    figure = new_figure(9, 3.2, constrained=True)
    panels = figure.subplots(1, len(results), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (case, by_sampler) in zip(panels, results.items(), strict=True):
        panel.axhline(TARGET, color="black", linestyle=":", linewidth=0.8)
        for sampler, label in LABELS.items():
            for index, run in enumerate(by_sampler[sampler]):
                seconds, errors = zip(*run.curve, strict=True)
                name = None if index else label
                panel.loglog(seconds, errors, color=COLORS[sampler], linewidth=1, label=name)
        panel.set(title=case, xlabel="seconds on one thread")
        panel.minorticks_off()
    low, high = panels[0].get_ylim()
    ticks = [tick for tick in (0.001, 0.01, TARGET, 0.2, 1) if low <= tick <= high]
    panels[0].set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    panels[0].set_ylabel("total variation from exact")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save_figure(figure, path)


def _figures(medians: Medians) -> list[str]:
    return [
        _number(medians.steps),
        _number(medians.template_ess),
        "not comparable" if medians.score_ess is None else _number(medians.score_ess),
        ("over " if medians.is_bound else "") + _number(medians.seconds),
        f"{medians.last_error:.3f}",
    ]


def _ratios(ours: Medians, peers: list[Medians]) -> list[str]:
    def over_best(rate: float | None, rates: Iterable[float | None]) -> str:
        best = max(each or 0 for each in rates)
        return _number((rate or 0) / best) if best else "WebPPL has none"

    soonest = min(peers, key=lambda peer: (peer.seconds, peer.is_bound))
    sooner = ("over " if soonest.is_bound else "") + _number(soonest.seconds / ours.seconds)
    return [
        over_best(ours.steps, (peer.steps for peer in peers)),
        over_best(ours.template_ess, (peer.template_ess for peer in peers)),
        over_best(ours.score_ess, (peer.score_ess for peer in peers)),
        "gridmcmc did not get there" if ours.is_bound else sooner,
    ]


def _number(value: float) -> str:
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
