"""Files as users stored them with release 0.1.0. These samples never change."""

import hashlib
from pathlib import Path

from tracking_bringup.parameter_values import settings_from
from tracking_bringup.profiles import load_profile, node_parameters
from tracking_models.catalogue import WEIGHTS
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings
from turtlebot_tracking.safety.guard import GuardSettings
from turtlebot_tracking.tracking.goturn.loading import load_tracker

SAMPLES = Path(__file__).with_name("format_1")


def test_a_profile_and_a_parameter_file():
    profile = load_profile(str(SAMPLES / "profile.yaml"))
    values = node_parameters(str(SAMPLES / "profile.yaml"), str(SAMPLES / "parameters.yaml"))
    guard = settings_from(GuardSettings, values["guard"])
    assert profile.topic("camera/color/image_raw") == "camera/camera/color/image_raw"
    assert (guard.base.radius, guard.camera.height, guard.camera.focal_length) == (0.25, 0.5, 615)
    assert not guard.robot.cliff_sensors
    assert settings_from(TrackerSettings, values["tracker"]).k1 == 2.5


def test_mattings_parameters_reach_their_new_names():
    values = node_parameters(params_file=str(SAMPLES / "matting.yaml"))
    assert values.pop("matting") == {
        "matting_model": "modnet.onnx",
        "matting_detector": "yolo.onnx",
        "camera.compressed": True,
        "threads": 4,
    }
    assert not any(values.values())


def test_a_profiles_own_detector_still_reaches_matting(tmp_path):
    (tmp_path / "own.yaml").write_text("parameters: {detector: yolo.onnx}")
    values = node_parameters(str(tmp_path / "own.yaml"))
    assert values["matting"] == {"matting_detector": "yolo.onnx"}


def test_trained_trackers():
    """The shipped files are the samples. Whoever retrains one must first copy it to here."""
    for kind, digest in {"compact": "68ea65dfbc5002a8", "classic": "d224a43703a9e14a"}.items():
        path = WEIGHTS / f"{kind}_goturn.onnx"
        assert hashlib.sha256(path.read_bytes()).hexdigest().startswith(digest)
        assert type(load_tracker(str(path))).__name__ == f"{kind.title()}Goturn"
