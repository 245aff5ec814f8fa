import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from tracking_interfaces.msg import RefinedMask
from tracking_interfaces.srv import Matte
from tracking_system_tests.harness import until
from tracking_util.boxes import Box
from tracking_util.ros.box_messages import box_message
from tracking_util.ros.images import to_message

Response = Matte.Response
ASTRONAUT = box_message(Box(20, 15, 345, 495))


@pytest.fixture(scope="module")
def system(rig, tmp_path_factory, astronaut):
    outside = tmp_path_factory.mktemp("matting")
    folder = outside / "inside"
    folder.mkdir()
    for place in (outside, folder):
        cv2.imwrite(str(place / "a.png"), astronaut)
    (folder / "link.png").symlink_to(outside / "a.png")
    own = f"folder: {folder}, method: quick, unload_after: 2.0"
    (outside / "own.yaml").write_text(f"matting: {{ros__parameters: {{{own}}}}}")
    with rig(
        "--matting", "--composed", "--params", outside / "own.yaml", namespace="cut"
    ) as started:
        started.folder = folder
        started.matte = lambda **fields: started.user.call(Matte, "matte", Matte.Request(**fields))
        yield started


def test_models_are_loaded_at_the_first_request_and_freed_when_idle(system):
    states = []

    def note(report):
        values = [
            pair
            for status in report.status
            if status.name.endswith("matting")
            for pair in status.values
        ]
        states.extend(pair.value for pair in values if pair.key == "models")

    listening = system.user.create_subscription(DiagnosticArray, "/diagnostics", note, 50)
    assert until(lambda: states, "matting's diagnostics")[0] == "not loaded"
    assert system.matte(path="a.png", box=ASTRONAUT, return_mask=True).error_code == Response.OK
    until(lambda: "loaded" in states and states[-1] == "not loaded", "the models to be freed")
    system.user.destroy_subscription(listening)


def test_an_empty_request_saves_the_camera_frame_and_overwrites_nothing(system):
    def once_a_frame_has_come():
        answer = system.matte()
        return answer.error_code != Response.NO_IMAGE and answer

    first, second = (until(once_a_frame_has_come, "a camera frame") for _ in range(2))
    assert (first.error_code, len(first.refined.alpha.data)) == (Response.OK, 0)
    assert len({first.cutout_path, first.mask_path, second.cutout_path, second.mask_path}) == 4
    assert cv2.imread(first.cutout_path, cv2.IMREAD_UNCHANGED).shape == (240, 320, 4)
    assert len(first.stages) == len(first.stage_times) > 3


def test_inline_and_file_give_the_same_mask(system, astronaut):
    inline = system.matte(image=to_message(astronaut, "bgr8", Header()), box=ASTRONAUT)
    saved = system.matte(path="a.png", box=ASTRONAUT)
    alpha = np.frombuffer(inline.refined.alpha.data, np.uint8).reshape(512, 512)
    assert not inline.mask_path
    assert alpha[350, 200] == 255
    np.testing.assert_array_equal(alpha, cv2.imread(saved.mask_path, cv2.IMREAD_GRAYSCALE))


@pytest.mark.parametrize("path", ["../a.png", "link.png", "{}/../a.png", "missing.png"])
def test_only_its_folder_is_read(system, path):
    answer = system.matte(path=path.format(system.folder))
    assert answer.error_code == Response.BAD_REQUEST
    assert "only folder" in answer.message


def test_the_tracked_target_is_cut_out_and_streamed(system):
    assert system.matte(tracked_target=True).error_code == Response.NO_TARGET
    system.user.select()
    assert system.matte(tracked_target=True).error_code == Response.OK
    masks = []
    stream = system.user.create_subscription(RefinedMask, "target/mask", masks.append, 1)
    until(lambda: len(masks) > 2, "three masks")
    assert max(masks[0].alpha.data) == max(masks[2].alpha.data) == 255
    system.user.destroy_subscription(stream)


def test_a_burst_is_bounded_and_answered(system):
    request = Matte.Request(path="a.png", box=ASTRONAUT, return_mask=True)
    # A client keeps only as many unread answers as its depth, and BUSY comes at once.
    client = system.user.create_client(Matte, "matte", qos_profile=QoSProfile(depth=40))
    until(client.service_is_ready, "the service")
    calls = [client.call_async(request) for _ in range(40)]
    codes = [until(call.result, "an answer").error_code for call in calls]
    assert set(codes) == {Response.OK, Response.BUSY}


def test_a_call_while_inactive_is_refused(system):
    request = ChangeState.Request(transition=Transition(label="deactivate"))
    assert system.user.call(ChangeState, "matting/change_state", request).success
    answer = system.matte()
    assert (answer.error_code, answer.message) == (Response.INACTIVE, "matting is inactive")
