"""Write scenarios as SDF worlds that plain `gz sim` runs, beside their YAML files.

People follow scripts and surfaces are plain, so that a world is one file.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from tracking_simulation.engines.gazebo import robot_sdf, world_sdf
from tracking_simulation.people.crowd import crowd_of
from tracking_simulation.people.walkers import Placement
from tracking_simulation.robot.hardware import TURTLEBOT
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.furniture import OBJECT, Block
from tracking_simulation.worlds.scenario import Scenario, load
from tracking_util.commands import at_least, exit_status
from tracking_util.files import replacing

MESH = "https://fuel.gazebosim.org/1.0/Mingfei/models/actor/tip/files/meshes/walk.dae"
HEAD_START = 30.0  # s in which to select someone and send a goal
EVERY = 10  # frames between two waypoints
LONGEST = 6000  # frames
# Gazebo scripts only actors, which must be skinned meshes.
CIRCLING = """
  <model name="walker{}"><pose>{:.2f} {:.2f} 0 0 0 0</pose>
    <link name="body"><gravity>0</gravity>{}</link>
    <plugin filename="gz-sim-velocity-control-system" name="gz::sim::systems::VelocityControl">
      <initial_linear>0.25 0 0</initial_linear><initial_angular>0 0 0.17</initial_angular>
    </plugin>
  </model>"""
ROBOT = """
  <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
  <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
  <include><uri>model://turtlebot2</uri><pose>{:.3f} {:.3f} 0 0 0 {:.3f}</pose></include>"""


def robot_model() -> str:
    model = robot_sdf.model(TURTLEBOT, (0, 0, 0), 0, 640, driven=True)
    return f'<?xml version="1.0"?>\n<sdf version="1.9">{model}\n</sdf>\n'


def _plain(block: Block, index: int, seed: int) -> str:
    shade = world_sdf.texture_of(block, index, seed).mean((0, 1))[::-1] / 255
    colour = " ".join(f"{value:.1f}" for value in shade)
    material = f"<ambient>{colour} 1</ambient><diffuse>{colour} 1</diffuse>"
    return world_sdf.cuboid(block, f"{block.kind}{index}", material, solid=block.kind != "object")


def _walks(scenario: Scenario) -> list[list[Placement]]:
    crowd = crowd_of(scenario)
    walkers = crowd.walkers
    walks = [[walker.placement(scenario)] for walker in walkers]
    for _ in range(LONGEST // EVERY):
        for _ in range(EVERY):
            crowd.step(None)
        for walk, walker in zip(walks, walkers, strict=True):
            walk.append(walker.placement(scenario))
        if all(walker.finished for walker in walkers):
            break
    return walks


def _script(walk: list[Placement]) -> str:
    times = [0.0, *(HEAD_START + np.arange(len(walk)) * EVERY * FRAME_PERIOD), 3600.0]
    points = [
        world_sdf.waypoint(
            time, f"{at.x:.2f} {at.y:.2f} {at.z + world_sdf.HIP_HEIGHT:.2f} 0 0 {at.yaw:.2f}"
        )
        for time, at in zip(times, [walk[0], *walk, walk[-1]], strict=True)
    ]
    lines = "\n      ".join(['<trajectory id="0" type="walk" tension="1">', *points])
    return f"<loop>1</loop>{lines}\n    </trajectory>"


def scripted_world(scenario: Scenario) -> str:
    blocks, contents = [*scenario.floor, *scenario.blocks], ""
    for index, (route, walk) in enumerate(zip(scenario.routes, _walks(scenario), strict=True)):
        if route.is_person:
            contents += world_sdf.actor(f"walker{index}", MESH, _script(walk))
        else:
            contents += CIRCLING.format(index, *walk[0][:2], _plain(OBJECT, index, scenario.seed))
    building = [_plain(block, index, scenario.seed) for index, block in enumerate(blocks)]
    return world_sdf.document(
        scenario.seed, building, contents + ROBOT.format(*scenario.robot), real_time=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", type=Path, nargs="+", metavar="FILE.yaml")
    parser.add_argument("--seed", type=at_least(0))
    args = parser.parse_args()
    for path in args.scenarios:
        with replacing(path.with_suffix(".sdf")) as partial:
            partial.write_text(scripted_world(load(path, args.seed)))
        print(f"wrote {path.with_suffix('.sdf')}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
