"""What the sampler says of its own result."""

from types import SimpleNamespace

import pytest

from gridmcmc import Grammar, infer
from gridmcmc.grid.models.program.verdict import judge
from support import TWO_DIAGONALS, run, run_json

TOLERANCE = 0.008


def summary(**changes):
    figures = {
        "log_evidence": (-20.0, 1e-6),
        "rhat": 1.0,
        "effective_sample_size": 5000.0,
        "template_error": 1e-6,
        "largest_template_error": 1e-6,
        "lost_chains": 0,
        "lone_mass": 0.0,
        "late_mass": 0.0,
    }
    return SimpleNamespace(**{k: (lambda v=v: v) for k, v in (figures | changes).items()})


def exact(floor, is_check=True, distance=0.0):
    return SimpleNamespace(
        log_evidence_floor=floor, is_check=is_check, template_distance=lambda _: distance
    )


@pytest.mark.parametrize(
    ("changes", "help_", "converged"),
    [
        ({}, None, True),
        ({"lost_chains": 1}, None, False),
        ({"lone_mass": 0.02}, None, False),
        ({"late_mass": 0.1}, None, False),
        ({"rhat": 1.02}, None, False),
        ({"late_mass": 0.1}, exact(-20.0), True),
        ({}, exact(-19.9), False),
        ({}, exact(-20.1), False),
        ({}, exact(-20.0, distance=0.02), False),
        ({}, exact(-19.9, is_check=False), False),
        ({}, exact(-25.0, is_check=False), True),
    ],
)
def test_each_doubt_counts_against_convergence(changes, help_, converged):
    assert judge(summary(**changes), help_, TOLERANCE, False).converged == converged


def test_chains_that_agree_state_no_tiny_error_and_a_checked_error_is_never_too_small():
    assert judge(summary(), None, TOLERANCE, False).log_evidence_error == TOLERANCE / 2
    checked = judge(summary(), exact(-19.99), TOLERANCE, False)
    assert checked.log_evidence_error == pytest.approx(0.01)


def test_the_text_tells_a_check_from_agreement(capsys):
    _, checked, _ = run(capsys, "sample", "--examples", *TWO_DIAGONALS)
    _, alone, _ = run(capsys, "sample", "--examples", *TWO_DIAGONALS, "--no-exact-help")
    checked, alone = (" ".join(text.split()) for text in (checked, alone))
    assert "Checked against the exact posterior" in checked
    assert "chains agree" in alone
    assert "Checked against" not in alone


def test_auto_is_exact_where_it_can_be(capsys):
    words = ["sample", "--method", "auto", "--examples", *TWO_DIAGONALS]
    assert run_json(capsys, *words)["method"] == "exact"
    assert run_json(capsys, *words, "--noise", 0.02, "--tolerance", 0.05)["method"] == "mcmc"
    long = infer(TWO_DIAGONALS, grammar=Grammar(max_length=8), method="auto", tolerance=0.05)
    assert (long.method, long.diagnostics.exact_help) == ("mcmc", "none")


def test_with_noise_the_tolerance_is_for_each_template():
    diffuse = summary(template_error=0.02, largest_template_error=0.004)
    assert not judge(diffuse, None, TOLERANCE, False).converged
    facts = judge(diffuse, None, TOLERANCE, False, noisy=True)
    assert (facts.converged, facts.template_error) == (True, 0.02)
    assert not judge(summary(largest_template_error=0.01), None, TOLERANCE, False, True).converged
