from setuptools import find_packages, setup

NAME = "matting_service"

setup(
    name=NAME,
    version="0.2.0",
    description="Cuts people out of pictures and videos.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    install_requires=["av", "pillow-heif", "scikit-image", "scipy"],
    extras_require={"test": ["pytest"], "paper": ["torch"]},
    entry_points={
        "console_scripts": [
            "matting = matting_service.nodes.node:main",
            "matte = matting_service.commands.matte:main",
        ]
    },
)
