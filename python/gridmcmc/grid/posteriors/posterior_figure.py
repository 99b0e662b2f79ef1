"""A posterior as a figure: examples, concepts, programs and samples side by side."""

import math
import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gridmcmc.files.figures import save_figure
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.images.sheet import IMAGE_PITCH, IMAGE_SIZE, Sheet
from gridmcmc.grid.models.findings import Findings

_MOST_EXAMPLES = 12
_MOST_ROWS = 3
_INCHES_PER_CHARACTER = 0.066
_LINE = 0.2


def _wrapped(name: str) -> list[str]:
    return textwrap.wrap(name, 110, max_lines=3, placeholder=" ...", break_on_hyphens=False)


def posterior_figure(
    examples: Images, findings: Findings, path: PathLike | None, ax: Axes | None
) -> Figure:
    concepts, programs = findings.concepts[:_MOST_ROWS], findings.programs[:_MOST_ROWS]
    wrapped = [_wrapped(concept.program) for concept in concepts]
    names = [line for lines in wrapped for line in lines] + [entry.program for entry in programs]
    widths = [len(name) + 0.45 * name.count("#") for name in names]  # that sign is wide
    middle = 0.2 + 3 * IMAGE_PITCH + 0.2
    text_left = middle + 0.55
    pictures_left = text_left + _INCHES_PER_CHARACTER * max([30, *widths])
    right = pictures_left + 3 * IMAGE_PITCH + 0.3
    programs_top = 0.5 + max(len(concepts), 1) * IMAGE_PITCH + 0.15
    example_rows = math.ceil(min(len(examples), _MOST_EXAMPLES) / 3)
    height = max(programs_top + _LINE * (len(programs) + 1), 0.7 + example_rows * IMAGE_PITCH, 1.8)
    sheet = Sheet(right + 3 * IMAGE_PITCH + 0.1, height + 0.1, ax)

    shown = "" if len(examples) <= _MOST_EXAMPLES else f" ({_MOST_EXAMPLES} of {len(examples)})"
    headings = {0.2: f"Examples{shown}", middle: "Mass", text_left: "Concept"}
    headings |= {pictures_left: "Images of it", right: "New images"}
    for left, heading in headings.items():
        sheet.text(heading, left, 0.22, fontweight="bold")
    sheet.rule(0.38)
    for index, example in enumerate(examples[:_MOST_EXAMPLES]):
        slips = findings.slips[index] if findings.slips else None
        sheet.image(example, 0.2 + index % 3 * IMAGE_PITCH, 0.5 + index // 3 * IMAGE_PITCH, slips)
    if any(findings.slips.bits):
        sheet.text("red: slips", 0.2, 0.55 + example_rows * IMAGE_PITCH, color="#b3261e")
    for index, sample in enumerate(findings.samples):
        sheet.image(sample, right + index % 3 * IMAGE_PITCH, 0.5 + index // 3 * IMAGE_PITCH)

    if not concepts:
        sheet.text("Nothing draws these examples.", text_left, 0.75)
    for index, concept in enumerate(concepts):
        top = 0.5 + index * IMAGE_PITCH
        sheet.text(
            f"{concept.mass:.3f}" if concept.mass >= 0.001 else "<0.001",
            middle,
            top + IMAGE_SIZE / 2,
        )
        sheet.text("\n".join(wrapped[index]).replace("->", "→"), text_left, top + IMAGE_SIZE / 2)
        sheet.images(concept.pictures, pictures_left, top)
    if programs:
        sheet.text("log P", middle, programs_top, fontweight="bold")
        sheet.text("Program", text_left, programs_top, fontweight="bold")
    for index, program in enumerate(programs, 1):
        sheet.text(f"{program.log_posterior:.2f}", middle, programs_top + index * _LINE)
        sheet.text(program.program.replace("->", "→"), text_left, programs_top + index * _LINE)
    if path is not None:
        save_figure(sheet.figure, path)
    figure: Figure = sheet.figure
    return figure
