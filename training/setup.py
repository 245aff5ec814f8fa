from setuptools import find_packages, setup

NAME = "tracking_training"

setup(
    name=NAME,
    version="0.2.0",
    description="Data sets, training and evaluation.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"], "train": ["torch"]},
)
