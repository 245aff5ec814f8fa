"""A scenario as an SDF world, with its textures and meshes."""

from pathlib import Path

import cv2
import numpy as np

from tracking_bringup.simulation import turtlebot
from tracking_bringup.simulation.furniture import Block
from tracking_bringup.simulation.scenario import STAIR_SLOPE, Route, Scenario
from tracking_bringup.simulation.textures import texture

STEP = 0.01  # s
OBJECT = Block("object", 0, 0, 0, 0.3, 0.4, 0.02, 0.6)
# The colours of the walker's sweater and jeans, as the mesh file spells them.
MESH_TOP = "0.09837106 0.254824 0.07500499"
MESH_TROUSERS = "0.05706184 0.09248417 0.3508265"


def _floor(scenario: Scenario) -> list[Block]:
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


def _cuboid(block: Block, index: int, seed: int, folder: Path, *, solid: bool = True) -> str:
    height = block.top - block.bottom
    face = (block.length, block.width if block.kind == "floor" else height)
    picture = f"texture{index}.png"
    cv2.imwrite(str(folder / picture), texture(block.kind, face, seed, index))
    body = (
        f"<pose>{block.x:.4f} {block.y:.4f} {block.bottom + height / 2:.4f} 0 0 {block.yaw:.4f}</pose>"
        f"<geometry><box><size>{block.length:.4f} {block.width:.4f} {height:.4f}</size></box></geometry>"
    )
    material = (
        f"<diffuse>1 1 1 1</diffuse><pbr><metal><albedo_map>{picture}</albedo_map>"
        "<metalness>0</metalness><roughness>1</roughness></metal></pbr>"
    )
    visual = f'<visual name="{block.kind}{index}">{body}<material>{material}</material></visual>'
    return visual + (f'<collision name="{block.kind}{index}">{body}</collision>' if solid else "")


def _walker(route: Route, index: int, seed: int, mesh: Path, folder: Path) -> str:
    if not route.is_person:
        body = _cuboid(OBJECT, 10_000 + index, seed, folder, solid=False)
        return (
            f'<model name="walker{index}"><static>1</static><link name="body">{body}</link></model>'
        )
    text = mesh.read_text()
    for old, new in ((MESH_TOP, route.top), (MESH_TROUSERS, route.trousers)):
        text = text.replace(old, " ".join(f"{value:.3f}" for value in new))
    dressed = folder / f"walker{index}.dae"
    dressed.write_text(text)
    return f"""
  <actor name="walker{index}">
    <skin><filename>{dressed.name}</filename></skin>
    <animation name="walk"><filename>{dressed.name}</filename><interpolate_x>1</interpolate_x></animation>
    <script><trajectory id="0" type="walk">
      <waypoint><time>0</time><pose>0 0 0 0 0 0</pose></waypoint>
      <waypoint><time>1</time><pose>1 0 0 0 0 0</pose></waypoint>
    </trajectory></script>
  </actor>"""


def write(scenario: Scenario, folder: Path, mesh: Path, image_width: int) -> Path:
    """Returns the world file, which refers to the other files written into `folder`."""
    seed, random = scenario.seed, np.random.default_rng([scenario.seed, 1])
    blocks = [*_floor(scenario), *scenario.blocks]
    building = "\n".join(_cuboid(block, i, seed, folder) for i, block in enumerate(blocks))
    walkers = "\n".join(_walker(r, i, seed, mesh, folder) for i, r in enumerate(scenario.routes))
    sun = " ".join(f"{value:.2f}" for value in random.uniform(-0.8, 0.8, 2))
    path = folder / "world.sdf"
    path.write_text(f"""<?xml version="1.0"?>
<sdf version="1.9"><world name="scenario">
  <physics name="lockstep" type="dart">
    <max_step_size>{STEP}</max_step_size><real_time_factor>0</real_time_factor>
  </physics>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
    <render_engine>ogre2</render_engine>
  </plugin>
  <scene><ambient>0.75 0.75 0.75 1</ambient><background>0.8 0.8 0.78 1</background></scene>
  <light name="lamp" type="directional">
    <cast_shadows>0</cast_shadows><diffuse>0.6 0.58 0.55 1</diffuse><direction>{sun} -1</direction>
  </light>
  <model name="building"><static>1</static><link name="all">{building}</link></model>
  {walkers}{turtlebot.sdf(scenario.robot, scenario.camera_tilt, image_width)}
</world></sdf>
""")
    return path
