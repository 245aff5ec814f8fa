from setuptools import find_packages, setup

NAME = "tracking_util"

setup(
    name=NAME,
    version="0.2.0",
    description="The base: boxes, poses, errors, settings, plug-ins and lifecycle nodes.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    install_requires=["av", "numpy", "opencv-python-headless", "pillow"],
    extras_require={"test": ["pytest"]},
)
