"""How well a model learns rules about objects, from four examples. All are model-designed.

python bench/scene_rules.py [--model scene] [--rules scene_gallery held_out_gallery] [--seeds 5]
"""

import argparse
import importlib
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import gridmcmc
from near_misses import near_miss

NEW_IMAGES, JUDGED, LONG_EFFORT = 100, 20, 8


def run(rule, rng, options):
    def flipped(images):
        return np.array(images) ^ (rng.random(np.shape(images)) < options.noise)

    clean = rule.examples(rng)
    examples, how = flipped(clean), {"model": options.model, "noise": options.noise}
    posterior = gridmcmc.infer(examples, **how)
    drawn = np.asarray(posterior.draw(NEW_IMAGES))
    follows = np.array([*map(rule.follows, drawn)])
    is_new = ~(drawn[:, None] == np.array(clean)).all((2, 3)).any(1)
    row = {
        "rule": rule.name,
        "side": rule.size,
        "follow": follows.mean(),
        "if no example": follows[is_new].mean() if is_new.any() else np.nan,
        "notice": any("not found" in notice for notice in posterior.notices),
        "error": posterior.diagnostics.log_evidence_error or 0,
        "seconds": posterior.seconds,
        "concept": posterior.concepts[0].program,
    }
    if options.errors:
        longer = gridmcmc.SceneModel(effort=LONG_EFFORT)
        truer = gridmcmc.infer(examples, model=longer, noise=options.noise, seed=1)
        error = np.hypot(row["error"], truer.diagnostics.log_evidence_error or 0)
        row["errors off"] = abs(posterior.log_evidence - truer.log_evidence) / (error + 1e-6)
    if options.sort:
        misses = np.array([near_miss(rule, rng) for _ in range(4 + JUDGED)])
        taught = gridmcmc.infer(examples, non_members=misses[:4], **how)
        members = np.array([rule.draw(rng) for _ in range(JUDGED)])
        row["members kept"] = np.mean(np.greater(taught.membership(members), 0.5))
        row["misses refused"] = np.mean(np.less(taught.membership(misses[4:]), 0.5))
        row["sorted"] = (row["members kept"] + row["misses refused"]) / 2
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="scene")
    parser.add_argument("--rules", nargs="+", default=["scene_gallery"], help="modules with RULES")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.0, help="flips cells of the examples")
    parser.add_argument("--sort", action="store_true", help="also tell members from near misses")
    parser.add_argument("--errors", action="store_true", help="check them against a longer run")
    parser.add_argument("--each", action="store_true", help="print a line for each rule")
    options = parser.parse_args()
    warnings.simplefilter("ignore", gridmcmc.Notice)
    for module in options.rules:
        runs = pd.DataFrame(
            run(rule, np.random.default_rng([number, seed]), options)
            for number, rule in enumerate(importlib.import_module(module).RULES)
            for seed in range(options.first, options.first + options.seeds)
        )
        by_rule = runs.drop(columns="side").groupby("rule", sort=False)
        means = by_rule.mean(numeric_only=True)
        if options.each:
            print(means.round(2).assign(concept=by_rule["concept"].last()).to_string())
        print(
            module,
            *(f"{name} {x.mean():.3f} +/- {x.sem():.3f}" for name, x in means.items()),
            sep="; ",
        )
        side = runs.side.max()
        missed, learnt = runs[runs.follow < 0.1], runs[runs.follow > 0.8]
        print(
            f"  a notice in {missed.notice.sum()} of {len(missed)} runs under 10% right, and in "
            f"{learnt.notice.sum()} of {len(learnt)} over 80%; "
            f"on {side}x{side} a median of {runs.seconds[runs.side == side].median():.3f} s"
        )
        if options.errors:
            print(
                "  errors off, by quantile:", runs["errors off"].quantile([0.68, 0.95, 1]).to_dict()
            )


if __name__ == "__main__":
    main()
