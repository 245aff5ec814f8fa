"""Keeping simulations and tests away from any real robot."""

import os
import secrets

from tracking_bringup.locks import claim

# Discovery ports of these domains lie above Linux's ephemeral range, and robots rarely use them.
DOMAINS = range(215, 233)


def _claim_domain() -> int:
    """Held until this process ends, so that runs side by side do not hear each other."""
    for domain in DOMAINS:
        if str(domain) != os.environ.get("ROS_DOMAIN_ID") and claim(f"ros-domain-{domain}"):
            return domain
    raise OSError(f"all {len(DOMAINS)} private ROS domains are in use by other runs")


def isolate() -> str:
    """Call before ROS or Gazebo starts. Child processes inherit it. Returns the ROS domain."""
    for name in (
        "ROS_STATIC_PEERS",
        "ROS_DISCOVERY_SERVER",
        "ROS_LOCALHOST_ONLY",
        "GZ_RELAY",
        "ROS_MASTER_URI",
        # A profile can name peers and interfaces of its own.
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
        "CYCLONEDDS_URI",
    ):
        os.environ.pop(name, None)
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_DOMAIN_ID=str(_claim_domain()),
        GZ_IP="127.0.0.1",
        GZ_PARTITION=secrets.token_hex(8),
    )
    return os.environ["ROS_DOMAIN_ID"]
