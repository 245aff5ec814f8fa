"""A scenario as an SDF world, with its textures and meshes."""

from pathlib import Path

import cv2
import numpy as np

from tracking_simulation import turtlebot
from tracking_simulation.furniture import Block
from tracking_simulation.mesh import write_person
from tracking_simulation.scenario import STAIR_SLOPE, Route, Scenario
from tracking_simulation.textures import texture
from tracking_util.arrays import Image

STEP = 0.01  # s
HIP_HEIGHT = 1.0  # the walker mesh has its origin there
OBJECT = Block("object", 0, 0, 0, 0.3, 0.4, 0.02, 0.6)


def floor_of(scenario: Scenario) -> list[Block]:
    well = scenario.stairwell
    if well is None:
        return [scenario.room]
    (east, north), _, (west, south), _ = scenario.room.outline()
    (far, left), _, (near, right), _ = well.outline()
    around = [
        [[west, south], [near, north]],
        [[far, south], [east, north]],
        [[near, left], [far, north]],
        [[near, south], [far, right]],
    ]
    slabs = [Block.spanning("floor", np.array(corners), -3, 0) for corners in around]
    for start in np.arange(near, far, 0.28):
        tread = np.array([[start, right], [min(start + 0.28, far), left]])
        top = -STAIR_SLOPE * (start - near + 0.28)
        slabs.append(Block.spanning("floor", tread, top - 0.3, top))
    return [slab for slab in slabs if min(slab.length, slab.width) > 1e-3]


def cuboid(block: Block, name: str, material: str, *, solid: bool = True) -> str:
    height = block.top - block.bottom
    pose = f"{block.x:.3f} {block.y:.3f} {block.bottom + height / 2:.3f} 0 0 {block.yaw:.3f}"
    size = f"{block.length:.3f} {block.width:.3f} {height:.3f}"
    body = f"<pose>{pose}</pose><geometry><box><size>{size}</size></box></geometry>"
    visual = f'<visual name="{name}">{body}<material>{material}</material></visual>'
    return visual + (f'<collision name="{name}">{body}</collision>' if solid else "")


def texture_of(block: Block, index: int, seed: int) -> Image:
    across = block.width if block.kind == "floor" else block.top - block.bottom
    return texture(block.kind, (block.length, across), seed, index)


def _textured(block: Block, index: int, seed: int, folder: Path, *, solid: bool = True) -> str:
    picture = f"texture{index}.png"
    cv2.imwrite(str(folder / picture), texture_of(block, index, seed))
    material = (
        f"<diffuse>1 1 1 1</diffuse><pbr><metal><albedo_map>{picture}</albedo_map>"
        "<metalness>0</metalness><roughness>1</roughness></metal></pbr>"
    )
    return cuboid(block, f"{block.kind}{index}", material, solid=solid)


def actor(name: str, mesh: str, script: str) -> str:
    return f"""
  <actor name="{name}">
    <skin><filename>{mesh}</filename></skin>
    <animation name="walk"><filename>{mesh}</filename><interpolate_x>1</interpolate_x></animation>
    <script>{script}</script>
  </actor>"""


def waypoint(time: float, pose: str) -> str:
    return f"<waypoint><time>{time:.2f}</time><pose>{pose}</pose></waypoint>"


def _walker(route: Route, index: int, seed: int, mesh: Path, folder: Path) -> str:
    if not route.is_person:
        body = _textured(OBJECT, 10_000 + index, seed, folder, solid=False)
        return (
            f'<model name="walker{index}"><static>1</static><link name="body">{body}</link></model>'
        )
    dressed = folder / f"walker{index}.dae"
    write_person(mesh, route.appearance, dressed)
    # An actor with no script is not animated, even when it is placed from outside.
    stride = waypoint(0, "0 0 0 0 0 0") + waypoint(1, "1 0 0 0 0 0")
    return actor(
        dressed.stem, dressed.name, f'<trajectory id="0" type="walk">{stride}</trajectory>'
    )


def document(seed: int, building: list[str], contents: str, *, real_time: bool) -> str:
    sun = " ".join(f"{v:.2f}" for v in np.random.default_rng([seed, 1]).uniform(-0.8, 0.8, 2))
    blocks = "\n    ".join(building)
    return f"""<?xml version="1.0"?>
<sdf version="1.9"><world name="scenario">
  <physics name="physics" type="dart">
    <max_step_size>{STEP}</max_step_size><real_time_factor>{real_time:d}</real_time_factor>
  </physics>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
    <render_engine>ogre2</render_engine>
  </plugin>
  <scene><ambient>0.75 0.75 0.75 1</ambient><background>0.8 0.8 0.78 1</background></scene>
  <light name="lamp" type="directional">
    <cast_shadows>0</cast_shadows><diffuse>0.6 0.58 0.55 1</diffuse><direction>{sun} -1</direction>
  </light>
  <model name="building"><static>1</static><link name="all">
    {blocks}
  </link></model>{contents}
</world></sdf>
"""


def write(scenario: Scenario, folder: Path, mesh: Path, image_width: int) -> Path:
    """The world for lockstep. It refers to the other files that are written into `folder`."""
    seed, blocks = scenario.seed, [*floor_of(scenario), *scenario.blocks]
    building = [_textured(block, i, seed, folder) for i, block in enumerate(blocks)]
    walkers = "".join(_walker(r, i, seed, mesh, folder) for i, r in enumerate(scenario.routes))
    robot = turtlebot.sdf(
        scenario.robot, scenario.camera_tilt, image_width, lidar=scenario.has_lidar
    )
    path = folder / "world.sdf"
    path.write_text(document(seed, building, walkers + robot, real_time=False))
    return path
