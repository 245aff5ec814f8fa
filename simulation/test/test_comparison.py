import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from tracking_simulation import compare
from tracking_simulation.scoring.comparison import mean_interval, share_interval
from tracking_util.errors import InputError

FORMAT_2 = Path(__file__).with_name("format_2") / "results"  # as users stored it; it never changes


def batch(folder, successes, **fields):
    sample = json.loads((FORMAT_2 / "brief-1" / "report.json").read_text())
    for seed, success in enumerate(successes):
        (run := folder / f"<i>-{seed}").mkdir(parents=True)
        own = {"scenario": "<i>", "seed": seed, "success": success, "cause": "it stood"}
        (run / "report.json").write_text(json.dumps(sample | own | fields))
    return folder


def compared(monkeypatch, page, *folders):
    monkeypatch.setattr(sys, "argv", ["compare", *map(str, folders), "--output", str(page)])
    compare.main()


def test_the_interval_of_paired_shares_is_newcombes():
    """His table III: 36 both, 12 only the one, 2 only the other, and none neither."""
    first, second = np.repeat([[1, 0, 1], [1, 1, 0]], [36, 12, 2], 1).astype(float)
    assert share_interval(first, second) == pytest.approx((0.0569, 0.3404), abs=1e-4)


def test_the_intervals_hold_the_true_difference_19_times_in_20():
    random, shares, means = np.random.default_rng(0), [], []
    for _ in range(300):
        world = random.normal(size=40)
        first, second = world + random.normal(size=(2, 40))
        means.append(mean_interval(first, second + 0.3))
        shares.append(share_interval(1.0 * (first > -1), 1.0 * (second > -1)))
    assert np.mean([low < 0.3 < high for low, high in means]) == pytest.approx(0.95, abs=0.03)
    assert np.mean([low < 0 < high for low, high in shares]) == pytest.approx(0.95, abs=0.035)


def test_runs_are_paired_and_those_that_flipped_are_named(tmp_path, monkeypatch, capsys):
    ours = batch(tmp_path / "a", [True, False, True, True])
    mine = batch(tmp_path / "b", [True, True, True], controller="mine", jerk_rms=50)
    compared(monkeypatch, tmp_path / "page.html", ours, mine)
    text, page = capsys.readouterr().out, (tmp_path / "page.html").read_text()
    assert "| Succeeded [%] | 67 | 100 | +33 (" in text
    assert "| Controller | - | mine |" in text
    assert f"<i>-1 failed only in {ours}: it stood" in text
    assert f"1 runs of {ours} have no partner" in text
    assert "<i>" not in page


def test_a_stored_folder_of_format_2_opens(tmp_path, monkeypatch, capsys):
    compared(
        monkeypatch, tmp_path / "page.html", FORMAT_2, shutil.copytree(FORMAT_2, tmp_path / "b")
    )
    assert "| Held by people [s] | - | - | - |" in capsys.readouterr().out


def test_it_replaces_only_its_own_page(tmp_path, monkeypatch):
    for _ in range(2):
        compared(monkeypatch, tmp_path / "page.html", FORMAT_2, FORMAT_2)
    (tmp_path / "page.html").write_text("my thesis")
    with pytest.raises(InputError, match="--overwrite"):
        compared(monkeypatch, tmp_path / "page.html", FORMAT_2, FORMAT_2)


def test_folders_with_nothing_in_common_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="in common"):
        compared(monkeypatch, tmp_path / "page.html", FORMAT_2, batch(tmp_path / "a", [True]))
    with pytest.raises(InputError, match="holds no runs"):
        compared(monkeypatch, tmp_path / "page.html", FORMAT_2, tmp_path / "nowhere")
