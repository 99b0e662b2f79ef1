"""How often simulated studies tell two close grammars apart, before and after the search for foils.

Run it as `python bench/foil_search.py`. It takes a few minutes.
"""

import time
import warnings

import gridmcmc

MODELS = {"default": "program", "short": gridmcmc.ProgramModel(gridmcmc.Grammar(length_decay=0.3))}
STUDIES = 400


def main():
    warnings.simplefilter("ignore", gridmcmc.Notice)
    drawn = gridmcmc.build_trials()
    started = time.process_time()
    search = gridmcmc.search_foils(drawn, MODELS, threads=1)
    print(f"The search took {time.process_time() - started:.0f} s of CPU time.")
    print(search.to_frame())
    for name, trials in ("random foils", drawn), ("searched foils", search.trials):
        predictions = gridmcmc.predict_trials(trials, models=MODELS)
        recovery = gridmcmc.recover_models(predictions, participants=[12, 36, 108], studies=STUDIES)
        print(f"{name}: {trials}")
        for row in recovery.rows:
            print(
                f"  {row.participants:4} people  {row.generator:8} {row.named[row.generator]:.2f}"
            )


if __name__ == "__main__":
    main()
