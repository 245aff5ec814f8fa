"""The first things that the manual has a programmer try."""

import re
import sys
from pathlib import Path

import cv2
import pytest

from tracking_system_tests.harness import Program
from tracking_util.media.video import writing_video

ROOT = Path(__file__).parents[3]
CALL = (
    r"```python\n(from (?:matting_service import cut_out|turtlebot_tracking import track)\n.*?)```"
)


@pytest.mark.parametrize("page", ["README.md", "docs/matting.md", "docs/tracking.md"])
def test_the_python_calls_run_as_printed(page, astronaut, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("photo.jpg", astronaut[::2, ::2])
    with writing_video(Path("walk.mp4"), 30) as write:
        for _ in range(3):
            write(astronaut)
    for code in re.findall(CALL, (ROOT / page).read_text(), re.DOTALL):
        exec(code, names := {})
        if "cut_out" in code:
            assert cv2.imread("photo-cutout.png").shape == (256, 256, 3)
        elif "boxes" in names:
            assert [box.area > 0 for box in names["boxes"]] == [True] * 3
        else:
            assert capsys.readouterr().out.count(" tracking ") == 3


def test_the_example_client_gets_a_cutout_from_the_service_alone(astronaut, tmp_path):
    photo, cutout, settings = (tmp_path / name for name in ("a.jpg", "b.png", "own.yaml"))
    cv2.imwrite(str(photo), astronaut)
    settings.write_text(f"matting: {{ros__parameters: {{folder: {tmp_path}, method: quick}}}}")
    service = "-m", "tracking_bringup.matting", "--namespace", "alone", "--params", settings
    example = ROOT / "examples" / "matting_client.py", photo, cutout, "--service", "/alone/matte"
    with Program(sys.executable, *service), Program(sys.executable, *example) as client:
        assert client.process.wait(300) == 0
    alpha = cv2.imread(str(cutout), cv2.IMREAD_UNCHANGED)[..., 3]
    assert (alpha[120, 225], alpha[50, 450]) == (255, 0)
