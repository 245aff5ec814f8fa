"""The tracker node's parameters. Imports no ROS."""

from dataclasses import dataclass, field

from tracking_util.ros.stamps import ClockSettings
from tracking_util.settings import setting
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.sensing.camera import TF_FRAME, CameraSettings
from turtlebot_tracking.tracking.pipeline import TrackingSettings


@dataclass(frozen=True)
class TrackerSettings(TrackingSettings):
    detector_delay: float = setting(
        0.0,
        "For lockstep simulation: detections arrive this late; 0 runs them in a thread",
        "s",
        (0, 2),
    )
    time_limit: float = setting(
        1.0, "Time in one call after which a plug-in counts as failed", "s", (0.05, 60)
    )
    tf_frame: str = setting("", TF_FRAME)
    camera: CameraSettings = field(default_factory=CameraSettings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    clock: ClockSettings = field(default_factory=ClockSettings)
