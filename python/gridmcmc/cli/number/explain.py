"""`gridmcmc number explain`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from gridmcmc.cli import flags
from gridmcmc.files.figures import check_figure_path
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import strict_json
from gridmcmc.number.models.network_file import load_network
from gridmcmc.number.networks.components import Component
from gridmcmc.number.networks.concepts import FoundConcept
from gridmcmc.number.networks.explanation import Reading, explain_number_network

_CONCEPTS_SHOWN = 12
_CORRELATIONS_SHOWN = 3


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("examples", nargs="*", metavar="NUMBER", help="also show how it takes these examples")
    add("--model", required=True, metavar="FILE", help="a network that `number train` wrote")
    add("--survey", metavar="FILE", help="also show how it takes each prompt of the paper's survey")
    add("--plot", metavar="FILE", help="draw its slots or components: .svg, .pdf or .png")
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.plot is not None:
        check_figure_path(arguments.plot)
    network = load_network(arguments.model)
    examples = " ".join(arguments.examples) if arguments.examples else None
    explanation = explain_number_network(network, examples, survey=arguments.survey)
    if arguments.plot is not None:
        network.plot(arguments.plot)
    if arguments.json:
        print(strict_json(explanation.to_dict()))
        return
    print(f"Concepts in the {explanation.network}")
    for concept in explanation.concepts[:_CONCEPTS_SHOWN]:
        print(f"  {_concept(concept)}")
    if more := explanation.concepts[_CONCEPTS_SHOWN:]:
        print(f"  and {len(more)} more, which --json lists")
    if not explanation.concepts:
        print("  none")
    if explanation.components:
        print("\nPrincipal components: share of variance, and r with the closest concepts")
        rows = enumerate(explanation.components, 1)
        print(*aligned((n, f"{part.share:.0%}", _closest(part)) for n, part in rows), sep="\n")
    for reading in explanation.readings:
        _print_reading(reading)


def _closest(component: Component) -> str:
    closest = sorted(component.correlations.items(), key=lambda pair: -abs(pair[1]))
    return ", ".join(f"{r:+.2f} {name}" for name, r in closest[:_CORRELATIONS_SHOWN])


def _set(numbers: Iterable[int]) -> str:
    return f"{{{', '.join(map(str, numbers))}}}"


def _vector(values: Iterable[float]) -> str:
    return " ".join(f"{value:+6.2f}" for value in values)


def _concept(concept: FoundConcept) -> str:
    text = _set(concept.members)
    if concept.overlap == 1:
        text = f"{concept.nearest}: {text}"
    elif concept.nearest is not None:
        text += f", overlapping {concept.nearest} by {concept.overlap:.0%}"
    if concept.slots:
        text += f" (slot{'s' * (len(concept.slots) > 1)} {', '.join(map(str, concept.slots))})"
    return text


def _print_reading(reading: Reading) -> None:
    print(f"\n{_set(reading.examples)} suggests {_set(reading.leading)}")
    rows = [(f"{entry.weight:.0%}", _concept(entry.concept)) for entry in reading.attention]
    rows = rows or [("summed keys", _vector(reading.summed_keys))]
    if reading.answer_queries is not None:
        cosine = f"cosine {reading.cosine:+.2f}"
        rows.append(("people's queries", f"{_vector(reading.answer_queries)}  {cosine}"))
    print(*aligned(rows), sep="\n")
