import subprocess
import sys

STORM = """
import signal, sys
from tracking_util.commands import watch_signals

interrupted = watch_signals()
assert not interrupted()
sys.setprofile(lambda *_: signal.raise_signal(signal.SIGINT))  # at every call in the handler
signal.raise_signal(signal.SIGTERM)
sys.setprofile(None)
assert interrupted()
"""


def test_a_signal_may_interrupt_the_handler_of_another():
    """A parent that is killed sends its children one signal for each of its threads."""
    assert subprocess.run([sys.executable, "-c", STORM], timeout=60).returncode == 0
