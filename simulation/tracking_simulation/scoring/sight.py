"""Whether the camera could see the target."""

import numpy as np
import shapely

from tracking_simulation.people.walkers import BODY
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.worlds.furniture import tree_of
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array

THIN = 0.06  # m; the leg of a table hides nobody
RECOGNITION_RANGE = 6.0  # m at which somebody should be recognised


def sight_of(scenario: Scenario, moments: list[Moment]) -> tuple[Array, Array]:
    """Whether their centre is in the field with nothing solid between, and also nobody else."""
    hardware, height = scenario.hardware, scenario.hardware.camera.height
    solid = [b for b in scenario.blocks if b.bottom < height < b.top]
    screens = tree_of([b for b in solid if b.width > THIN or b.is_wall])
    in_view, in_plain_view = np.zeros((2, len(moments)), bool)
    for index, moment in enumerate(moments):
        camera, (target, *others) = hardware.camera_pose(moment.robot), moment.walkers
        if target is None:
            continue
        reach, bearing = camera.polar(target)
        if abs(bearing) >= hardware.field_of_view / 2:
            continue
        line = shapely.linestrings([camera.place, target])
        in_view[index] = not len(screens.query(line, "intersects"))
        people = shapely.points(np.reshape([at for at in others if at is not None], (-1, 2)))
        is_hidden = shapely.dwithin(line, people, BODY).any()
        in_plain_view[index] = in_view[index] and reach < RECOGNITION_RANGE and not is_hidden
    return in_view, in_plain_view
