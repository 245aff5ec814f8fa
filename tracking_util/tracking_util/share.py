"""Where a package's data files are."""

from importlib import import_module
from pathlib import Path


def share_folder(package: str) -> Path:
    """Beside its source if that is at hand, which needs no ROS."""
    source = Path(import_module(package).__path__[0]).resolve().parent
    if (source / "package.xml").is_file():
        return source
    return import_module("ament_index_python").get_package_share_path(package)
