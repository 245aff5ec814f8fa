"""The steps of set-up. Each is done once, and again when what it depends on changes."""

import fcntl
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from provision import layout

HERE = Path(__file__).parent
REQUIREMENTS = HERE / "requirements"
VERSIONS = REQUIREMENTS / "versions.txt"
PRODUCT_PACKAGES = layout.ROOT / "requirements.txt"
PEER_PACKAGES = REQUIREMENTS / "peers.txt"
SIMULATION_PACKAGES = REQUIREMENTS / "simulation.txt"
CROWD_MODEL = "pyrvo==0.4.3"
RATTLER = "py-rattler==0.30.0"
PYTHON_SPECS = ("python=3.11.17", "pip=26.2.1", "cmake=3.31.8", "make=4.4.1")
GAZEBO_SPECS = (
    "python=3.11.17",
    "gz-sim9=9.5.0",
    "gz-transport14-python=14.1.0",
    "gz-msgs11-python=11.1.0",
    "gz-math8-python=8.2.0",
    "ogre-next=2.3.3",
    "mesa-llvmpipe=26.2.3",
    "sqlite>=3.45",  # an older build overwrites libsqlite3 and breaks Gazebo's plug-ins
)
WALKER_SPEC = "gazebo=11.15.1"
PACKAGES = ("*", "examples/*")
SHARING = ("bringup", "simulation")  # packages that install data files
NVIDIA_DRIVER = Path("/dev/nvidiactl")


class SetupError(Exception):
    pass


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    action: Callable[[], None]
    inputs: Callable[[], Iterable[object]]
    needs: tuple["Stage", ...] = ()

    @property
    def stamp(self) -> Path:
        return layout.WORKSPACE / "done" / self.name

    def fingerprint(self) -> str:
        parts = [layout.ROOT, *self.inputs(), *(stage.fingerprint() for stage in self.needs)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def is_done(self) -> bool:
        return self.stamp.exists() and self.stamp.read_text() == self.fingerprint()


def _call(*command: object, env: dict[str, str] | None = None) -> None:
    """Its output goes to the log. The user sees that it is alive, and the log's end if it fails."""
    words, began = list(map(str, command)), time.monotonic()
    env = {**(env or layout.environment()), "PYTHONUNBUFFERED": "1"}
    is_terminal = sys.stderr.isatty()
    with layout.SETUP_LOG.open("a") as log, layout.SETUP_LOG.open(errors="replace") as written:
        written.seek(0, os.SEEK_END)
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        output = ""
        with subprocess.Popen(words, env=env, cwd=layout.ROOT, **streams) as process:
            while not _ends_within(process, 1 if is_terminal else 20):
                output += written.read()
                line = f"    {time.monotonic() - began:.0f} s: {_activity(output)}"
                print(f"{line:60.60}", end="\r" if is_terminal else "\n", file=sys.stderr)
        print(f"{'':60}\r" * is_terminal, end="", file=sys.stderr)
        if process.returncode:
            print(*(output + written.read()).splitlines()[-25:], sep="\n", file=sys.stderr)
            raise SetupError(f"it failed, as shown above and in {layout.SETUP_LOG}")


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _activity(output: str) -> str:
    """What pip or colcon last said that it does."""
    steps = re.findall(r"^(Collecting|Installing|Starting >>>) ([\w.-]+)", output, re.MULTILINE)
    verb, name = steps[-1] if steps else ("", "")
    known = {"Collecting": f"fetching {name}", "Starting >>>": f"building {name}"}
    return known.get(verb, "installing")


def _conda(prefix: Path, *specs: str) -> None:
    env = {**layout.environment(), "PYTHONPATH": str(layout.INSTALLER)}
    _call(sys.executable, HERE / "conda.py", prefix, layout.WORKSPACE / "conda", *specs, env=env)


def _fetch_installer() -> None:
    python = Path(sys.executable)
    if not importlib.util.find_spec("pip"):
        if not importlib.util.find_spec("ensurepip"):
            raise SetupError("this Python has neither pip nor venv; install python3-pip")
        _call(python, "-m", "venv", "--clear", layout.WORKSPACE / "pip")
        python = layout.WORKSPACE / "pip" / "bin" / "python"
    _call(python, "-m", "pip", "install", "-q", "--upgrade", "--target", layout.INSTALLER, RATTLER)


def _install_python() -> None:
    # A prefix has its path written into it, so one that has moved cannot be updated.
    for stale in (layout.PREFIX, layout.GAZEBO):
        shutil.rmtree(stale, ignore_errors=True)
    for stamp in PYTHON.stamp.parent.iterdir():
        if stamp != INSTALLER.stamp:
            stamp.unlink()
    _conda(layout.PREFIX, *PYTHON_SPECS)


def _pip(*words: object) -> None:
    _call(layout.PYTHON, "-m", "pip", *words, "--root-user-action=ignore")


def _use_gpu() -> None:
    """The two ONNX Runtime packages share one folder, so one must go."""
    version = re.findall(r"onnxruntime==(\S+)", VERSIONS.read_text())[0]
    _pip("uninstall", "--yes", "onnxruntime", "onnxruntime-gpu")
    _pip("install", "--no-warn-script-location", f"onnxruntime-gpu[cuda,cudnn]=={version}")


def _install_peers() -> None:
    _pip("install", "--upgrade", "--no-deps", "--target", layout.PEERS, "-r", PEER_PACKAGES)


def _install_simulation() -> None:
    _pip("install", "--no-warn-script-location", "-r", SIMULATION_PACKAGES, "-c", VERSIONS)
    _pip("install", "--no-deps", CROWD_MODEL)  # it asks for a simulator that it does not use


def _pip_stage(name: str, description: str, *needs: Stage) -> Stage:
    wanted = PRODUCT_PACKAGES if name == "vision" else REQUIREMENTS / f"{name}.txt"

    def install() -> None:
        _pip("install", "--no-warn-script-location", "-r", wanted, "-c", VERSIONS)
        if name == "vision" and NVIDIA_DRIVER.exists():
            _use_gpu()

    return Stage(name, description, install, lambda: map(Path.read_text, (wanted, VERSIONS)), needs)


def _install_gazebo() -> None:
    _conda(layout.GAZEBO, *GAZEBO_SPECS)
    classic = layout.WORKSPACE / "gazebo-classic"
    _conda(classic, "--no-deps", WALKER_SPEC)
    shutil.copyfile(classic / "share/gazebo-11/media/models/walk.dae", layout.WALKER)
    shutil.rmtree(classic)


def _build() -> None:
    # The ROS wheels name include folders that existed only where they were built.
    for export in layout.PREFIX.glob("share/*/cmake/*_pyExport.cmake"):
        export.write_text(re.sub(r'"/opt/python/[^"]*"', '""', export.read_text()))
    place = layout.BUILD / "built-for"
    if not place.exists() or place.read_text() != ROS.fingerprint():
        for stale in (layout.BUILD, layout.INSTALL):
            shutil.rmtree(stale, ignore_errors=True)
        layout.BUILD.mkdir()
        place.write_text(ROS.fingerprint())
    bases = ("--build-base", layout.BUILD, "--install-base", layout.INSTALL)
    options = ("--symlink-install", "--event-handlers", "desktop_notification-")
    _call(layout.PYTHON, "-m", "colcon", "build", *bases, *options, env=layout.ros_environment())


def _compile() -> None:
    for module in ("safety.warm_up", "following.smooth.controller"):
        program = f"from turtlebot_tracking.{module} import warm_up; warm_up()"
        _call(layout.PYTHON, "-P", "-c", program)


def _compiled_sources() -> Iterable[bytes]:
    sources = map(
        Path.read_bytes, sorted(layout.ROOT.glob("turtlebot_tracking/turtlebot*/**/*.py"))
    )
    return [source for source in sources if b"@compiled" in source]


def _build_inputs() -> Iterable[object]:
    """Python sources are linked, not copied, so editing them needs no build."""
    manifests = (f"{place}/{name}" for place in PACKAGES for name in ("package.xml", "setup.*"))
    for pattern in ("colcon.meta", *manifests, "tracking_interfaces/**/*.*"):
        for path in sorted(layout.ROOT.glob(pattern)):
            yield path, path.read_bytes()
    for folder in ("config", "launch", "models", "rviz", "urdf", "worlds"):
        yield sorted(
            path for name in SHARING for path in layout.ROOT.glob(f"{name}/{folder}/**/*.*")
        )


INSTALLER = Stage("installer", "the package installer", _fetch_installer, lambda: [RATTLER])
PYTHON = Stage("python", "Python and CMake", _install_python, lambda: PYTHON_SPECS, (INSTALLER,))
VISION = _pip_stage("vision", "OpenCV and ONNX Runtime", PYTHON)
ROS = _pip_stage("ros", "ROS 2 Jazzy and colcon", VISION)
CHECKS = _pip_stage("checks", "ruff, mypy and Hypothesis", VISION)
TORCH = _pip_stage("torch", "PyTorch", VISION)
PEERS = Stage(
    "peers",
    "other trackers, to compare with",
    _install_peers,
    lambda: [PEER_PACKAGES.read_text()],
    (VISION,),
)
SIMULATION = Stage(
    "simulation",
    "the simulation's Python packages",
    _install_simulation,
    lambda: [SIMULATION_PACKAGES.read_text(), VERSIONS.read_text(), CROWD_MODEL],
    (VISION,),
)
BUILD = Stage("build", "colcon build", _build, _build_inputs, (ROS,))
GUARD = Stage(
    "guard",
    "the compiled loops of the guard and the follower",
    _compile,
    _compiled_sources,
    (VISION,),
)
GAZEBO = Stage(
    "gazebo", "Gazebo (3 GB)", _install_gazebo, lambda: [GAZEBO_SPECS, WALKER_SPEC], (PYTHON,)
)


def _in_order(stages: Iterable[Stage]) -> list[Stage]:
    ordered = [step for stage in stages for step in (*_in_order(stage.needs), stage)]
    return list(dict.fromkeys(ordered))


def _check_machine(stages: list[Stage]) -> None:
    if BUILD not in stages:
        return
    if odd := re.search(r"[^\w/.+@~-]", str(layout.ROOT), re.ASCII):
        raise SetupError(
            f"ROS 2's build tools cannot work in {layout.ROOT}, because of the {odd[0]!r} in its "
            "path. Move the checkout to a plainer one; `track` and `matte` work anywhere"
        )
    if not (shutil.which("cc") and shutil.which("c++")):
        raise SetupError("building the ROS interfaces needs C and C++ compilers (build-essential)")


def is_ready(wanted: Iterable[Stage]) -> bool:
    return all(stage.is_done() for stage in _in_order(wanted))


def ensure(wanted: Iterable[Stage]) -> None:
    """Do the stages that are not done. A stage counts only once it has finished."""
    stages = _in_order(wanted)
    if is_ready(stages):
        return
    _check_machine(stages)
    (layout.WORKSPACE / "done").mkdir(parents=True, exist_ok=True)
    (layout.WORKSPACE / "COLCON_IGNORE").touch()
    with (layout.WORKSPACE / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another ./run to finish setting up", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        for number, stage in enumerate(stages, 1):
            if not stage.is_done():
                print(f"==> Set-up {number}/{len(stages)}: {stage.description}", file=sys.stderr)
                began = time.monotonic()
                stage.stamp.unlink(missing_ok=True)
                try:
                    stage.action()
                except SetupError as error:
                    raise SetupError(
                        f"setting up {stage.description}: {error}. Run again to resume"
                    ) from None
                stage.stamp.write_text(stage.fingerprint())
                print(f"    done in {time.monotonic() - began:.0f} s", file=sys.stderr)
