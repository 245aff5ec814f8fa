import sys
from pathlib import Path


def test_every_check_runs_and_a_failure_in_either_lane_is_reported(monkeypatch, capfd):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from provision import checks

    def program(text, status):
        return sys.executable, "-c", f"print({text!r}); exit({status})"

    monkeypatch.setattr(checks.layout, "sourced", lambda *words: program(" ".join(words), 1))
    monkeypatch.setattr(checks, "LINTERS", {"bad": program("bad", 1), "good": program("good", 0)})
    assert checks.run_checks([]) == 1
    output = capfd.readouterr().out
    assert output.endswith(
        "FAILED: colcon test of the system, bad, colcon test of the other packages\n"
    )
    assert f"--packages-skip {checks.SYSTEM}" in output
    assert f"--packages-select {checks.SYSTEM} --pytest-args -n" in output
    assert "==> good\ngood\n" in output
