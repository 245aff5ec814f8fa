from glob import glob

from setuptools import find_packages, setup

NAME = "tracking_simulation"
SHARED = ("config", "models/turtlebot2", "worlds")

setup(
    name=NAME,
    version="0.2.0",
    description="Gazebo, the quick engine, their worlds and the judge.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={f"{NAME}.engines.quick": ["behaviour.json"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{folder}", glob(f"{folder}/*.*")) for folder in SHARED),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["scenario = tracking_simulation.command:main"]},
)
