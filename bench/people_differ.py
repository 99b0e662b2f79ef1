"""How often a comparison says that simulated people differ, when they do and when they do not.

Run it as `python bench/people_differ.py [PREDICTIONS.csv]`. The table saves running the models.
"""

import sys
from dataclasses import replace

import gridmcmc
from gridmcmc.study.comparison.conditions import checked_studies
from gridmcmc.study.comparison.individuals import gain_of_mixing
from gridmcmc.study.design.predictions import candidates
from gridmcmc.study.design.selection import as_answers

STUDIES = 100
# Each group is (model, lapse, number of people).
POPULATIONS = [
    [("program", 0.1, 20), ("patch", 0.1, 20)],
    [("program", 0.1, 20), ("chunk", 0.1, 20)],
    [("program", 0.1, 35), ("patch", 0.1, 5)],
    [("program", 0.1, 40)],
    [("program", 0.02, 20), ("program", 0.5, 15), ("uniform", 1, 5)],
    [("patch", 0.5, 6)],
]


def main():
    trials = gridmcmc.build_trials(infer_concepts=False)
    predictions = gridmcmc.predict_trials(trials, own=sys.argv[1:])
    for groups in POPULATIONS:
        said = 0
        for study in range(STUDIES):
            answers = []
            for n, (model, lapse, size) in enumerate(groups):
                options = {"participants": size, "lapse": lapse, "seed": 10 * study + n}
                drawn = gridmcmc.simulate_choices(predictions, {"all": model}, **options)
                answers += [replace(a, participant=a.participant + 100 * n) for a in drawn.answers]
            choices = gridmcmc.Choices(tuple(answers), simulated=True)
            pooled = checked_studies(choices, trials, "participants")["all"]
            said += (
                gain_of_mixing(
                    as_answers(pooled, trials, "participants"), candidates(predictions)
                ).low
                > 0
            )
        print(f"{said / STUDIES:.2f}  {groups}", flush=True)


if __name__ == "__main__":
    main()
