from types import SimpleNamespace

import pytest
from sensor_msgs.msg import BatteryState

from tracking_bringup.nodes.kobuki import battery_of
from tracking_bringup.nodes.signals import SIGNALS, Led, Signaller, Sound
from tracking_bringup.ros1.messages import publisher_header
from turtlebot_tracking.console.phases import Alert


@pytest.mark.parametrize(
    ("tenths", "charger", "share", "status"),
    [
        (132, 0, 0.05, "DISCHARGING"),
        (100, 22, 0, "CHARGING"),
        (150, 6, 0.568, "CHARGING"),
        (167, 18, 1, "FULL"),
    ],
)
def test_the_battery_reads_as_in_kobukis_driver(tenths, charger, share, status):
    battery = battery_of(SimpleNamespace(battery=tenths, charger=charger))
    assert battery.percentage == pytest.approx(share, abs=0.001)
    assert battery.power_supply_status == getattr(BatteryState, f"POWER_SUPPLY_STATUS_{status}")


def test_a_beep_is_repeated_every_third_second_and_idle_frees_the_lights():
    signaller, words = Signaller(), ["idle", *["searching"] * 5, "idle", "idle", "nonsense"]
    commands = [signaller.commands(second, word) for second, word in enumerate(words)]
    assert [second for second, sent in enumerate(commands) if "sound" in sent] == [1, 4]
    assert [sent.get("led1") for sent in commands] == [None, *[Led.RED] * 5, Led.BLACK, None, None]
    assert set(SIGNALS) == set(Alert)


def test_the_checksums_are_those_of_kobuki_msgs():
    assert [publisher_header("/us", "/topic", kind)["md5sum"] for kind in (Led, Sound)] == [
        "4391183b0cf05f8f25d04220401b9f43",
        "dfeab0daae67749c426c1db741a4f420",
    ]
