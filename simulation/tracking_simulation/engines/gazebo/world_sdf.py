"""A scenario as an SDF world, with its textures and meshes."""

import math
from pathlib import Path

import cv2
import numpy as np

from tracking_simulation.engines.gazebo import robot_sdf
from tracking_simulation.engines.gazebo.mesh import write_person
from tracking_simulation.engines.gazebo.textures import texture
from tracking_simulation.timing import STEP
from tracking_simulation.worlds.furniture import OBJECT, WALL_HEIGHT, Block
from tracking_simulation.worlds.scenario import Route, Scenario
from tracking_util.arrays import Image

HIP_HEIGHT = 1.0  # the walker mesh has its origin there
MOST_SHAPES = 300  # beyond this, the walls share one mesh and one picture
WALLPAPER = Block("wall", 0, 0, 0, 12, 0.1, 0, WALL_HEIGHT)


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


def _material(block: Block, index: int, seed: int, folder: Path) -> str:
    picture = f"texture{index}.png"
    cv2.imwrite(str(folder / picture), texture_of(block, index, seed))
    return (
        f"<diffuse>1 1 1 1</diffuse><pbr><metal><albedo_map>{picture}</albedo_map>"
        "<metalness>0</metalness><roughness>1</roughness></metal></pbr>"
    )


def _textured(block: Block, index: int, seed: int, folder: Path, *, solid: bool = True) -> str:
    return cuboid(block, f"{block.kind}{index}", _material(block, index, seed, folder), solid=solid)


def _merged(blocks: list[Block], seed: int, folder: Path) -> str:
    """Their sides as one mesh, since Gazebo takes minutes to load thousands of shapes."""
    lines = []
    for block in blocks:
        corners = block.outline()
        for start, end in zip(corners, np.roll(corners, -1, 0), strict=True):
            along = (end - start) / math.dist(start, end)
            lines.append(f"vn {along[1]:.3f} {-along[0]:.3f} 0")
            for at, z in (
                (start, block.bottom),
                (end, block.bottom),
                (end, block.top),
                (start, block.top),
            ):
                lines.append(f"v {at[0]:.3f} {at[1]:.3f} {z:.3f}")
                lines.append(f"vt {at @ along / WALLPAPER.length:.3f} {z / WALLPAPER.top:.3f}")
            lines += ["f -4/-4/-1 -3/-3/-1 -2/-2/-1", "f -4/-4/-1 -2/-2/-1 -1/-1/-1"]
    (folder / "walls.obj").write_text("\n".join(lines))
    body = "<geometry><mesh><uri>walls.obj</uri></mesh></geometry>"
    material = f"<material>{_material(WALLPAPER, 20_000, seed, folder)}</material>"
    return (
        f'<visual name="walls">{body}{material}</visual><collision name="walls">{body}</collision>'
    )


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
    seed, blocks = scenario.seed, [*scenario.floor, *scenario.blocks]
    walls = [block for block in blocks if block.is_wall and len(blocks) > MOST_SHAPES]
    shapes = [block for block in blocks if not (walls and block.is_wall)]
    building = [_textured(block, i, seed, folder) for i, block in enumerate(shapes)]
    building += [_merged(walls, seed, folder)] if walls else []
    walkers = "".join(_walker(r, i, seed, mesh, folder) for i, r in enumerate(scenario.routes))
    robot = robot_sdf.model(scenario.hardware, scenario.robot, scenario.camera_tilt, image_width)
    path = folder / "world.sdf"
    path.write_text(document(seed, building, walkers + robot, real_time=False))
    return path
