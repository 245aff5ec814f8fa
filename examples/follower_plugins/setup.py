from setuptools import setup

NAME = "follower_plugins"

setup(
    name=NAME,
    version="0.2.0",
    description="An example of a controller and a tracker as plug-ins.",
    license="Apache-2.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "turtlebot_follower.controller": [f"proportional = {NAME}.proportional:Proportional"],
        "turtlebot_follower.tracker": [f"same_id = {NAME}.same_id:SameId"],
    },
)
