from pathlib import Path

import pytest

from tracking_system_tests.machines import has_ip, run_apart

pytestmark = [
    pytest.mark.needs("network namespaces"),
    pytest.mark.skipif(not has_ip(), reason="iproute2 is not installed"),
]
HERE = Path(__file__).parent


def test_a_phone_on_the_lan_and_a_cut_link_to_the_tracker_each_stop_the_robot(tmp_path):
    (tmp_path / "split.yaml").write_text("parameters: {camera.compressed: true}")
    output = run_apart(HERE / "two_machines.py", tmp_path / "split.yaml")
    assert "the phone's goal at 192.0.2.1 ended: Stop was pressed" in output
    assert "moved 0.0 m after the zero" in output


def test_only_this_machine_finds_the_nodes_unless_they_are_opened_even_to_a_late_network(tmp_path):
    assert run_apart(HERE / "neighbour.py", tmp_path).splitlines() == [
        "subnet: a terminal hears the nodes",
        "subnet: they listen on 0.0.0.0",
        "subnet: the neighbour hears the nodes",
        "auto: a terminal hears the nodes",
        "auto: they listen on 127.0.0.1",
        "auto: the neighbour hears nothing",
    ]
