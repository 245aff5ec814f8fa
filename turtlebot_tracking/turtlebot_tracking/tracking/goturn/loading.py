"""Loading a GOTURN."""

from pathlib import Path

from tracking_models.catalogue import WEIGHTS
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.errors import InputError
from turtlebot_tracking.tracking.goturn.classic import ClassicGoturn
from turtlebot_tracking.tracking.goturn.compact import CompactGoturn
from turtlebot_tracking.tracking.goturn.short_term import ShortTermTracker

SHIPPED = ("compact", "classic")


def load_tracker(
    name: str, compute: Compute = ONE_THREAD, *, k1: float = 2.0, k2: float = 2.0
) -> ShortTermTracker:
    """`name` is a shipped tracker's, or the path of an ONNX file of either kind."""
    path = WEIGHTS / f"{name}_goturn.onnx" if name in SHIPPED else Path(name).expanduser()
    if not path.exists():
        raise InputError(
            f"tracker {name!r} is not {', '.join(SHIPPED)} or an ONNX file that exists"
        )
    if not (1 <= k1 <= 4 and 1 <= k2 <= 4):
        raise InputError(f"k1 and k2 must be from 1 to 4, not {k1:g} and {k2:g}")
    session = Session(path, compute)
    if list(session.inputs) == ["target", "search"]:
        return ClassicGoturn(session, k1, k2)
    if list(session.inputs) != ["crops", "memory", "rate"]:
        raise session.mismatch("a GOTURN written by `./run train` or `./run convert`")
    if (k1, k2) != (2, 2):
        raise InputError("k1 and k2 are for the classic GOTURN; the compact one needs both to be 2")
    return CompactGoturn(session)
