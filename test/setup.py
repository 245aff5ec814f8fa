from setuptools import find_packages, setup

NAME = "tracking_system_tests"

setup(
    name=NAME,
    version="0.2.0",
    description="Tests of the whole system, and the benchmarks.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "tracking_simulation.systems": [f"centroid = {NAME}.benchmarks.following.centroid:nodes"]
    },
)
