"""Run scenarios with the real follower and guard, on a perfect tracker. No score comes from it."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tracking_simulation import judge, plots, summary
from tracking_simulation.command import seed_list
from tracking_simulation.crowd import crowd_of
from tracking_simulation.gazebo import Frame
from tracking_simulation.kobuki import Kobuki
from tracking_simulation.named import scenario_named
from tracking_simulation.scenario import Scenario
from tracking_simulation.trace import write_trace
from tracking_simulation.turtlebot import FRAME_PERIOD
from tracking_simulation.walkers import RobotState
from tracking_simulation.world import STEP
from tracking_system_tests.planning.sight import CAMERA, INTRINSICS, Sight
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.following.controller import Person, Side
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.safety.guard import DEPTH, Guard, GuardSettings
from turtlebot_tracking.sensing.motion import Motion

NOISE, FILTER = 0.05, (0.1, 0.3)  # m of error in a place; the filter's noise and agility
TRACK_TIMEOUT, RECOGNITION = 2.0, 0.35  # s


class Loop:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._crowd, self._sight = scenario, crowd_of(scenario), Sight(scenario)
        self._frame = Frame(np.zeros(0), np.zeros(0), scenario.robot, 0.0, 0.0)
        self._kobuki, self.guard = Kobuki(scenario, self._frame), Guard(GuardSettings())
        settings, side = FollowerSettings(), Side[scenario.side.upper()]
        self.controller = settings.new_controller()
        self._follower = Follower(settings, self.controller, 0, Request(scenario.distance, 0, side))
        self._tracks: dict[int, tuple[float, Motion]] = {}  # with the time of their beginning
        self._random = np.random.default_rng(scenario.seed)
        self.result = ""
        self.guard.arm(0.0)

    def moments(self) -> Iterator[judge.Moment]:
        time, end, command = 0.0, math.inf, Velocity()
        while time < end - 1e-6:
            self._crowd.step(RobotState(Pose(*self._frame.robot), self._kobuki.velocity))
            self._move(time)
            time = round(time + FRAME_PERIOD, 3)
            self._kobuki.command(time, command)  # a frame late, as in Gazebo
            moment = self._step(time)
            command, end = moment.command, judge.end_time(self._scenario, moment, self.result, end)
            yield moment

    def _move(self, time: float) -> None:
        (x, y, yaw), travel = self._frame.robot, self._frame.wheel_travel
        for linear, angular in self._kobuki.speeds(time):
            x, y = x + STEP * linear * math.cos(yaw), y + STEP * linear * math.sin(yaw)
            yaw, travel = yaw + STEP * angular, travel + STEP * linear
        self._frame = self._frame._replace(robot=(x, y, yaw), wheel_travel=travel)
        self._kobuki.sense(self._frame)

    def _step(self, time: float) -> judge.Moment:
        guard, follower, odometry = self.guard, self._follower, self._kobuki.odometry
        robot, walkers = Pose(*self._frame.robot), self._crowd.walkers
        places = [walker.place if walker.present else np.full(2, 1e3) for walker in walkers]
        depth, seen = self._sight.read(robot, places)
        guard.hear_hazards(time, ["bumper"] * self._kobuki.bumped(places))
        guard.hear_odometry(time, time, odometry)
        guard.hear_reading(DEPTH, time, time, DepthReading(depth, INTRINSICS, CAMERA))
        self._track(time, odometry.to_world(robot.to_local(np.array(places))), seen)
        if guard.grid and not self.result:
            follower.step(time, odometry, guard.grid)
            self.result = (follower.ending(time) or (None, "" if guard.armed else guard.reason))[1]
        guard.hear_request(time, Velocity() if self.result else follower.velocity)
        last = follower.sighting
        return judge.Moment(
            time=time,
            robot=robot,
            height=0.0,
            walkers=[walker.place if walker.present else None for walker in walkers],
            command=guard.command(time) or Velocity(),
            status=self.controller.phase.name.lower(),  # type: ignore[attr-defined]
            state=follower.state,
            reported=odometry.polar(last.place) if last and last.time == time else None,
            reason=self.result or guard.reason or follower.hindrance,
            arrived=walkers[0].finished,
        )

    def _track(self, time: float, places: Array, seen: list[bool]) -> None:
        tracks = {i: t for i, t in self._tracks.items() if time - t[1].time < TRACK_TIMEOUT}
        for index in map(int, np.flatnonzero(seen)):
            place = self._random.normal(places[index], NOISE)
            tracks.setdefault(index, (time, Motion(time, place, *FILTER)))
            tracks[index][1].update(time, place, FILTER[0])
        self._tracks = tracks
        is_known = 0 in tracks and time - tracks[0][0] > RECOGNITION
        if is_known and seen[0]:
            self._follower.sighting = Sighting(time, tracks[0][1].place, tracks[0][1].velocity, 0.5)
        self._follower.people = [
            Person(
                index, motion.expected(time), motion.velocity, time - motion.time, float(not index)
            )
            for index, (_, motion) in tracks.items()
            if index or not is_known
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME", help="as for ./run scenario")
    parser.add_argument("--seeds", type=seed_list, default=[1])
    parser.add_argument("--output", type=Path, default=Path("output/planning"), help="for failures")
    args, reports = parser.parse_args(), []
    args.output.mkdir(parents=True, exist_ok=True)
    for scenario in (scenario_named(name, seed) for seed in args.seeds for name in args.names):
        loop, name = Loop(scenario), f"{scenario.name}-{scenario.seed}"
        moments = list(loop.moments())
        reports.append(judge.report(scenario, moments, loop.result))
        print(name, f"{moments[-1].time:.0f} s", reports[-1]["cause"] or "succeeded", flush=True)
        if not reports[-1]["success"]:
            plots.plot(scenario, moments, args.output / f"{name}.png")
            write_trace(moments, args.output / f"{name}.csv")
    print(summary.markdown(reports))


if __name__ == "__main__":
    main()
