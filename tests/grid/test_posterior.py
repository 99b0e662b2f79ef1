import errno
import json
import os
from xml.etree import ElementTree

import pytest

from gridmcmc import Grammar, InputError, Notice, Posterior, infer, score
from support import FIXTURES, POSTERIORS, TWO_DIAGONALS


@pytest.mark.parametrize(
    "options",
    [
        {"method": "exact"},
        {"noise": 0.02, "tolerance": 0.05},
        {"grammar": Grammar(length_weights=[1, 0, 3], sizes={"GROW": range(2, 4)})},
    ],
)
def test_a_saved_posterior_comes_back_whole(tmp_path, options):
    posterior = infer(TWO_DIAGONALS, **options)
    posterior.save(tmp_path / "result.json")
    loaded = Posterior.load(tmp_path / "result.json")
    assert loaded == posterior
    assert loaded.draw(20, seed=3) == posterior.draw(20, seed=3)
    assert loaded.draw_programs(20) == posterior.draw_programs(20)


def test_zero_evidence_can_be_saved_and_plotted(tmp_path):
    with pytest.warns(Notice):
        posterior = infer(POSTERIORS["blank"]["examples"], noise=0)
    posterior.save(tmp_path / "result.json")
    assert Posterior.load(tmp_path / "result.json") == posterior
    assert "Nothing draws" in posterior.plot().axes[0].texts[-1].get_text()


@pytest.mark.parametrize("name", ["posterior-v1.json", "posterior-v2.json"])
def test_every_version_still_opens(name):
    stored = json.loads((FIXTURES / name).read_text())
    posterior = Posterior.load(FIXTURES / name)
    now = posterior.to_dict()
    assert stored.pop("diagnostics").items() <= now.pop("diagnostics").items()
    settings = stored.pop("model_settings")
    assert settings.get("grammar").items() <= now["model_settings"]["grammar"].items()
    # From Python 3.12 on, sum() rounds differently.
    assert stored.pop("unlisted_mass") == pytest.approx(now.pop("unlisted_mass"), abs=1e-15)
    assert all(now[key] == stored[key] for key in now.keys() & stored.keys())
    assert stored.keys() - now.keys() <= {"format", "version", "chains"}
    assert set(posterior.draw_programs(50)) <= set(stored["chains"]["programs"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Upgrade gridmcmc"),
        ({"format": "other"}, "not a stored gridmcmc posterior"),
        ({"concepts": [{}]}, "damaged"),
        ({"slips": [".../.../..."]}, "slips and the examples differ"),
        ({"samples": ["#./.."]}, "not a list of 3x3 images"),
        ({"chains": None}, "chains do not fit"),
        ({"log_evidence": float("nan")}, "damaged"),
        ({"chains": {"programs": [], "draws": [[0]], "log_scores": []}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_file_gets_a_clear_message(tmp_path, change, message):
    stored = json.loads((FIXTURES / "posterior-v1.json").read_text())
    (tmp_path / "result.json").write_text(json.dumps(stored | change))
    with pytest.raises(InputError, match=message):
        Posterior.load(tmp_path / "result.json")


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "result.json"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        Posterior.load(FIXTURES / "posterior-v1.json").save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_new_images_belong_to_the_concept():
    posterior = infer(TWO_DIAGONALS)
    best = posterior.concepts[0].program
    drawable = [score(best, image).log_likelihood > -100 for image in posterior.draw(200)]
    assert sum(drawable) > 175


def test_results_show_as_pictures():
    posterior = infer(TWO_DIAGONALS, method="exact")
    page = ElementTree.fromstring(posterior._repr_html_())
    assert len(page.findall(".//{*}svg")) == 3 + 5 * 3 + 6
    assert posterior.plot()._repr_png_().startswith(b"\x89PNG")
