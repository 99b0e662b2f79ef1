"""From stimuli to trials."""

from dataclasses import replace

from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.trials.flags import best_program, flags_of, notify_of_large
from gridmcmc.grid.trials.stimuli import Stimuli, StimuliSource, as_stimuli
from gridmcmc.grid.trials.stimuli_file import StimulusConcept
from gridmcmc.grid.trials.trial_set import (
    MAX_WAYS,
    Trial,
    TrialSet,
    digest_of,
    trial_id,
)
from gridmcmc.options import Progress, checked_progress, checked_seed, whole_number

DEFAULT_WAYS = 9


def build_trials(
    stimuli: StimuliSource = None,
    *,
    ways: int = DEFAULT_WAYS,
    seed: int = 0,
    infer_concepts: bool = True,
    progress: Progress | None = None,
) -> TrialSet:
    """One trial for each test image: it, and a test image each of other concepts, shuffled.

    Args:
        stimuli: A Stimuli, a file or DataFrame of them, or a dictionary from concepts' names to
            their images. By default, the built-in set, which gives 60 trials.
        ways: How many queries a trial has.
        seed: The same seed gives the same trials on any machine.
        infer_concepts: Also flag the foils that the examples' leading concept can draw. This takes
            one exact inference a concept under the program model, and so a grid of up to 8x8.
        progress: Called now and then with (task, done, total).

    Returns:
        The `TrialSet`.

    Raises:
        Interrupted: On Ctrl-C, with the trials so far as its `partial`.

    Example:
        >>> gridmcmc.build_trials(ways=4, infer_concepts=False)
        <TrialSet of 60 trials, 0 flagged>
    """
    stimuli, seed = as_stimuli(stimuli), checked_seed(seed)
    if not isinstance(infer_concepts, bool):
        raise InputError(f"infer_concepts is {brief(infer_concepts)}, but must be True or False.")
    ways = whole_number("ways", ways, 2, MAX_WAYS)
    if len(stimuli) < ways:
        raise InputError(
            f"{ways}-way trials need {ways} concepts, but there are {len(stimuli)}. "
            "Add concepts, or lower --ways."
        )
    if infer_concepts:
        notify_of_large([stimuli.concepts[0].learn[0].grid])
    trials = []
    try:
        for done, concept in enumerate(stimuli):
            checked_progress(progress)("Building trials", done, len(stimuli))
            program = best_program(concept) if infer_concepts else None
            for number in range(1, len(concept.test) + 1):
                trial = _trial(stimuli, concept, number, ways, seed)
                trials.append(replace(trial, flags=flags_of(trial, concept, program)))
    except KeyboardInterrupt:
        raise Interrupted(TrialSet(tuple(trials), seed, stimuli.source)) from None
    return TrialSet(tuple(trials), seed, stimuli.source)


def _trial(stimuli: Stimuli, concept: StimulusConcept, number: int, ways: int, seed: int) -> Trial:
    # Draws are digests, since a library's generator may change its stream between versions.
    def draw(purpose: str, other: StimulusConcept) -> int:
        return int(digest_of([seed, concept.name, number, purpose, other.name]), 16)

    others = sorted((c for c in stimuli if c is not concept), key=lambda c: draw("foil", c))
    shown = sorted([concept, *others[: ways - 1]], key=lambda c: draw("place", c))
    queries = Images(
        c.test[number - 1 if c is concept else draw("image", c) % len(c.test)] for c in shown
    )
    return Trial(
        id=trial_id(concept.name, number, concept.learn, queries),
        concept=concept.name,
        examples=concept.learn,
        queries=queries,
        query_concepts=tuple(c.name for c in shown),
        target=shown.index(concept),
    )
