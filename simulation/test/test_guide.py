from pathlib import Path

import pytest

from tracking_simulation.people.guide import Guide
from tracking_simulation.people.pedestrians import AvoidingCrowd
from tracking_simulation.people.walkers import RobotState
from tracking_simulation.worlds.floor_plan import FloorPlan
from tracking_simulation.worlds.scenario import load
from tracking_util.pose import Pose, Velocity


@pytest.mark.parametrize("robot", [Pose(0, 0, 1.4), Pose(6, 3, 3), Pose(4, 0, -0.3)])
def test_they_come_back_into_the_cameras_view_and_then_go_on(robot):
    scenario = load(Path(__file__).parents[1] / "worlds" / "demo.yaml", 0)
    crowd, plan = AvoidingCrowd(scenario), FloorPlan(scenario.room, scenario.obstacles)
    crowd.walkers[0] = guide = Guide(scenario.routes[0], plan, is_target=True)

    def walk(frames, summons):
        for _ in range(frames):
            guide.summon(summons)
            crowd.step(RobotState(robot, Velocity()))

    walk(120, None)
    walk(200, robot)
    reach, bearing = robot.polar(guide.place)
    assert (1 < reach < 2.8, abs(bearing) < 0.4, guide.velocity.any()) == (True, True, False)
    walk(600, None)
    assert guide.finished
