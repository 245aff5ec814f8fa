from setuptools import find_packages, setup

NAME = "turtlebot_tracking"

setup(
    name=NAME,
    version="0.2.0",
    description="Tracks one target and follows it safely with a TurtleBot 2.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    install_requires=["lap", "matplotlib", "rosbags", "scikit-image"],
    package_data={f"{NAME}.console": ["page/*"]},
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "tracker = turtlebot_tracking.nodes.tracker:main",
            "follower = turtlebot_tracking.nodes.follower:main",
            "guard = turtlebot_tracking.nodes.guard:main",
            "console = turtlebot_tracking.console.node:main",
            "follow = turtlebot_tracking.commands.follow:main",
            "track = turtlebot_tracking.commands.track:main",
        ]
    },
)
