"""Which model best explains the four-cell patterns that children made? See docs/batch.md."""

import argparse
import csv
import itertools
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats

import gridmcmc

MODELS = ["program", "chunk", "patch", "pixel"]
UNIFORM_SHARE = 0.01
OTHER_SHARES = [0.001, 0.1, 0.5]


def four_cell_images():
    for inked in itertools.combinations(range(16), 4):
        yield str(gridmcmc.read_images(np.isin(np.arange(16), inked).reshape(4, 4))[0])


def conditioned_probabilities(images, out, threads):
    """For each model, P(image | it has four cells)."""
    problems = {str(index): image for index, image in enumerate(images)}
    gridmcmc.batch(problems, out, models=MODELS, method="exact", top=0, threads=threads)
    evidence = {model: np.zeros(len(images)) for model in MODELS}
    with Path(out).open(newline="") as file:
        for row in csv.DictReader(file):
            evidence[row["model"]][int(row["problem"])] = np.exp(float(row["log_evidence"]))
    return {model: values / values.sum() for model, values in evidence.items()}


def bits_by_chain(probabilities, share, patterns, chains):
    """Each chain's mean of log2 P(pattern) / P(pattern under uniform)."""
    bits = np.log2((1 - share) * probabilities[patterns] * len(probabilities) + share)
    return np.array([bits[chains == chain].mean() for chain in np.unique(chains)])


def interval(values):
    """Children in a chain saw each other's patterns, so only chains are independent."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{values.mean():.2f} [{values.mean() - half:.2f}, {values.mean() + half:.2f}]"


def report(probabilities, patterns, chains):
    def scores(share):
        return {m: bits_by_chain(p, share, patterns, chains) for m, p in probabilities.items()}

    bits = scores(UNIFORM_SHARE)
    ranked = sorted(bits, key=lambda model: -bits[model].mean())
    print(f"{len(patterns)} patterns, {len(set(patterns))} distinct, {len(set(chains))} chains")
    print(f"Bits a pattern above uniform, with a uniform share of {UNIFORM_SHARE} [95% interval]")
    for model in ranked:
        gap, zero = bits[ranked[0]] - bits[model], probabilities[model] == 0
        print(
            f"{model:8} {interval(bits[model])}; behind the best by {interval(gap)}, in "
            f"{(gap > 0).sum()} chains; cannot draw {zero[patterns].sum()} patterns "
            f"({zero[np.unique(patterns)].sum()} distinct), and {zero.sum()} of {len(zero)} images"
        )
    for share in OTHER_SHARES:
        print(f"share {share}:", ", ".join(f"{m} {interval(b)}" for m, b in scores(share).items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a CSV file with the columns chain and image")
    parser.add_argument("--out", help="keep the batch's table here, to resume from")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    with arguments.data.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    images = list(four_cell_images())
    places = {image: index for index, image in enumerate(images)}
    patterns = np.array([places[str(gridmcmc.read_images(row["image"])[0])] for row in rows])
    with tempfile.TemporaryDirectory() as folder:
        out = arguments.out or Path(folder) / "evidence.csv"
        probabilities = conditioned_probabilities(images, out, arguments.threads)
    report(probabilities, patterns, np.array([row["chain"] for row in rows]))


if __name__ == "__main__":
    main()
