from setuptools import find_packages, setup

NAME = "tracking_models"

setup(
    name=NAME,
    version="0.2.0",
    description="ONNX models, their catalogue and converters.",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    install_requires=[
        "numpy",
        "onnx",
        "onnxruntime",
        "opencv-python-headless",
        "pillow",
        "pooch",
        "safetensors",
        "tflite",
        "tqdm",
    ],
    package_data={NAME: ["weights/*"]},
    extras_require={"test": ["pytest"]},
)
