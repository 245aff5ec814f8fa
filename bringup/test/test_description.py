from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tracking_bringup.description import Arguments, describe, parameter_values
from tracking_bringup.profiles import load_profile, shipped
from tracking_bringup.urdf import robot_description
from tracking_util.errors import InputError
from turtlebot_tracking.sensing.camera import CameraSettings


def parameters(tmp_path, text, encoding="utf-8", **arguments):
    (tmp_path / "own.yaml").write_text(text, encoding)
    words = (
        describe(Arguments(params_file=str(tmp_path / "own.yaml"), **arguments))
        .processes[0]
        .arguments
    )
    sections = yaml.safe_load(Path(words[words.index("--params-file") + 1]).read_text())
    return {node: section["ros__parameters"] for node, section in sections.items()}


def executables(**arguments):
    ours = describe(Arguments(**arguments)).processes
    return {p.executable for p in ours} - {"odometry_tf", "robot_state_publisher"}


@pytest.mark.parametrize("name", shipped())
def test_shipped_profiles_load(name):
    profile = load_profile(name)
    assert profile.topic("odom") == "odom"
    given = {n for own in parameter_values(Arguments(profile=name)).values() for n in own}
    assert given == set(profile.parameters.values)


def test_which_processes_start():
    rest = {"ros1_bridge", "console", "matting", "lifecycle_manager"}
    assert executables() == {"guard", "tracker", "follower"} | rest
    assert executables(composed=True) == {"container"} | rest
    assert executables(part="vision", manager=False) == {"tracker", "matting"}
    assert executables(console="off") == executables()  # the button and the alerts need its node
    assert executables(console="off", button=False) == executables() - {"console"}
    assert executables(record=True) == executables() | {"recorder"}
    with pytest.raises(InputError, match="cannot record"):
        executables(record=True, part="vision")


def test_the_recorder_starts_first_and_is_told_the_others_parameters(tmp_path):
    found = parameters(tmp_path, "follower: {ros__parameters: {distance: 2}}", record=True)
    assert found["/lifecycle_manager"]["node_names"].startswith("recorder guard")
    assert "distance: 2" in found["/recorder"]["record.parameters"]
    assert found["/recorder"]["record.profile"].endswith("turtlebot2_ros1.yaml")


def test_another_manager_is_told_exactly_which_nodes_to_wait_for():
    notices = describe(Arguments("generic", manager=False, matting=False)).notices
    assert "give your lifecycle manager node_names: [guard, tracker, follower, console]" in notices


def test_compressed_topics_follow_their_image():
    topic = load_profile("turtlebot2_ros2").topic("camera/depth/image_raw/compressedDepth")
    assert topic == "kinect/depth/image_raw/compressedDepth"


def test_a_file_overrides_the_profile_in_any_namespace(tmp_path):
    text = """
/**: {ros__parameters: {camera: {height: 0.5}}}
guard: {ros__parameters: {margin: 1e-1, require_hazards: true}}
/other/guard: {ros__parameters: {margin: 0.4}}
"""
    found = parameters(tmp_path, text, profile="generic", namespace="/lab/one")
    assert found["/lab/one/tracker"]["camera.height"] == 0.5
    assert "/lab/one/console" not in found
    assert found["/lab/one/guard"].items() >= {"margin": 0.1, "require_hazards": True}.items()


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_footprint_is_a_list_or_text_as_in_nav2(tmp_path, quote):
    corners = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"
    found = parameters(
        tmp_path, f"/**: {{ros__parameters: {{base.footprint: {quote}{corners}{quote}}}}}"
    )
    assert found["/guard"]["base.footprint"] == found["/follower"]["base.footprint"] == corners


def test_only_a_turtlebot_2_gets_our_urdf():
    with_urdf = {name for name in shipped() if load_profile(name).is_turtlebot2}
    assert with_urdf == {"turtlebot2_ros1", "turtlebot2_ros2", "simulation"}


def test_simulated_time_from_a_file_reaches_every_node(tmp_path):
    found = parameters(tmp_path, "/**: {ros__parameters: {use_sim_time: true}}")
    assert "/robot_state_publisher" in found
    assert all(own["use_sim_time"] for own in found.values())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    text = "# für Tests\r\nfollower:\r\n  ros__parameters:\r\n    distance: 2\r\n"
    assert parameters(tmp_path, text, encoding)["/follower"] == {"distance": 2}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("follower: {ros__parameters: {distanse: 1}}", "did you mean distance"),
        ("/**: {ros__parameters: {distanse: 1}}", "did you mean distance"),
        ("follower: {ros__parameters: {distance: 0.1}}", "distance is 0.1"),
        ("folower: {ros__parameters: {distance: 1}}", "no node 'folower'"),
        ("guard: {ros__parameters: {base.footprint: [[1, 2]]}}", "3 to 32 corners"),
        ("/**: {ros__parameters: {base.footprint: [[30, 20], [0, 9], [9, 0]]}}", "in metres"),
        ("follower: {distance: 1}", "ros__parameters"),
        ("guard: {ros__parameters: {margin: 0.1, margin: 0.2}}", "given twice"),
    ],
)
def test_mistakes_are_named(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        parameters(tmp_path, text)


def test_the_urdf_joins_the_base_to_the_camera_where_the_profile_puts_it():
    robot = ElementTree.fromstring(robot_description(CameraSettings(x=0.1, y=0.0, height=0.6)))
    parents = {
        j.find("child").get("link"): j.find("parent").get("link") for j in robot.iter("joint")
    }
    assert parents[parents["camera_rgb_optical_frame"]] == "base_footprint"
    assert robot.find("joint[@name='camera_joint']/origin").get("xyz") == "0.1 0.0 0.6"
