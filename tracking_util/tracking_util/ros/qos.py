"""Quality-of-service profiles."""

from rclpy.qos import QoSProfile, ReliabilityPolicy

# Matches any publisher. With a depth of one, a slow reader skips messages instead of lagging.
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# For small messages of which none should be skipped, such as a bumper's.
EVERY = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
