"""Figures that are mostly pictures: stimuli, samples of the models, and inferred programs."""

import math
import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from gridmcmc.files.names import short
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.images.sheet import IMAGE_PITCH, IMAGE_SIZE, Sheet
from gridmcmc.grid.posteriors.posterior import Posterior
from gridmcmc.grid.trials.stimuli import Stimuli

_MARGIN = 0.2
_LABEL = 0.2
_GAP = 0.35
_PROGRAM_WIDTH = 4.6


def stimulus_sheet(stimuli: Stimuli) -> Figure:
    """Each concept's images to learn from and to test, in two columns of concepts."""
    test_left = max(len(c.learn) for c in stimuli) * IMAGE_PITCH + 0.15
    width = test_left + max(len(c.test) for c in stimuli) * IMAGE_PITCH + _GAP
    rows, pitch = math.ceil(len(stimuli) / 2), IMAGE_PITCH + _LABEL
    sheet = Sheet(2 * width + _MARGIN, 0.8 + rows * pitch)
    sheet.rule(0.36)
    for index, concept in enumerate(stimuli):
        left, top = _MARGIN + index // rows * width, 0.42 + index % rows * pitch
        if index % rows == 0:
            sheet.text("Learn", left, 0.22, fontweight="bold")
            sheet.text("Test", left + test_left, 0.22, fontweight="bold")
        sheet.text(short(concept.name, int(width * 12)), left, top + _LABEL / 2)
        sheet.images(concept.learn, left, top + _LABEL)
        sheet.images(concept.test, left + test_left, top + _LABEL)
    sheet.text(stimuli.source, _MARGIN, 0.6 + rows * pitch, color="#555")
    return sheet.figure


def sample_sheet(samples: Mapping[str, Sequence[tuple[str, Images]]]) -> Figure:
    """A column for each model, and in it a row of images for each concept from its prior."""
    longest = max(len(images) for drawn in samples.values() for _, images in drawn)
    width, pitch = longest * IMAGE_PITCH + _GAP, IMAGE_PITCH + 0.34
    sheet = Sheet(len(samples) * width + 0.1, 0.5 + max(map(len, samples.values())) * pitch)
    sheet.rule(0.36)
    for column, (model, drawn) in enumerate(samples.items()):
        left = _MARGIN + column * width
        sheet.text(f"{model.capitalize()} model", left, 0.22, fontweight="bold")
        for row, (description, images) in enumerate(drawn):
            top = 0.74 + row * pitch
            lines = textwrap.wrap(_arrows(description), int(width * 16), max_lines=2)
            sheet.text("\n".join(lines), left, top - 0.04, fontsize=6, va="bottom")
            sheet.images(images, left, top)
    return sheet.figure


def program_table(posteriors: Mapping[str, Posterior]) -> Figure:
    """For each named concept: its examples, leading programs and posterior samples."""
    scores = _MARGIN + max(3, *(len(p.examples) for p in posteriors.values())) * IMAGE_PITCH + 0.15
    programs = scores + 0.55
    samples = programs + _PROGRAM_WIDTH
    pitch = IMAGE_PITCH + _LABEL + 0.04
    sheet = Sheet(samples + 6 * IMAGE_PITCH + 0.1, 0.45 + len(posteriors) * pitch)
    headings = {_MARGIN: "Examples", scores: "log P", programs: "Program"}
    for left, heading in {**headings, samples: "Posterior samples"}.items():
        sheet.text(heading, left, 0.22, fontweight="bold")
    for row, (name, posterior) in enumerate(posteriors.items()):
        sheet.rule(0.36 + row * pitch)
        top = 0.38 + row * pitch + _LABEL
        sheet.text(short(name, 28), _MARGIN, top - _LABEL / 2)
        sheet.images(posterior.examples, _MARGIN, top)
        sheet.images(posterior.samples[:6], samples, top)
        if not posterior.programs:
            sheet.text("No program draws these examples.", programs, top + IMAGE_SIZE / 2)
        else:
            # A concept with many spellings can lead although none of them does.
            best = posterior.concepts[0]
            summary = f"Leading concept, mass {best.mass:.2f}: {_arrows(best.program)}"
            sheet.text(summary, scores, top - _LABEL / 2, fontsize=7, color="#555")
        for line, program in enumerate(posterior.programs[:3]):
            middle = top + 0.09 + line * 0.17
            sheet.text(f"{program.log_posterior:.2f}", scores, middle)
            sheet.text(_arrows(program.program), programs, middle)
    return sheet.figure


def _arrows(program: str) -> str:
    return program.replace("->", "→")
