from glob import glob

from setuptools import find_packages, setup

NAME = "tracking_bringup"
SHARED = ("config", "config/profiles", "launch", "rviz", "urdf")

setup(
    name=NAME,
    version="0.2.0",
    description="Starts the nodes on a robot.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{folder}", glob(f"{folder}/*.*")) for folder in SHARED),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "container = tracking_bringup.nodes.container:main",
            "doctor = tracking_bringup.doctor.command:main",
            "service = tracking_bringup.service:main",
            "kobuki_hazards = tracking_bringup.nodes.drivers:kobuki_hazards",
            "create3_hazards = tracking_bringup.nodes.drivers:create3_hazards",
            "odometry_tf = tracking_bringup.nodes.drivers:odometry_tf",
            "recorder = tracking_bringup.recording.recorder:main",
            "ros1_bridge = tracking_bringup.ros1.node:main",
            "lifecycle_manager = tracking_bringup.nodes.manager:main",
        ]
    },
)
