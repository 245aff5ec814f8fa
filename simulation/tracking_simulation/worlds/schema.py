"""What a scenario file and a map's file may say, as JSON Schemas."""

from typing import Any

from tracking_simulation.people.appearance import PATTERNS
from tracking_simulation.worlds.furniture import SIZES

Schema = dict[str, Any]


def _number(low: float, high: float) -> Schema:
    return {"type": "number", "minimum": low, "maximum": high}


def _list(items: Schema, fewest: int = 0, most: int = 200) -> Schema:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}


def _record(required: list[str], **fields: Schema) -> Schema:
    return {
        "type": "object",
        "required": required,
        "properties": fields,
        "additionalProperties": False,
    }


POINT = _list(_number(-1000, 1000), 2, 2)
ANGLE = _number(-360, 360)
TIME = _number(0, 600)
SPEED = _number(0.05, 2)
COLOUR = _list(_number(0, 1), 3, 3)
WAYPOINT = {
    "if": {"type": "object"},
    "then": _record(["at"], at=POINT, wait=TIME, speed=SPEED),
    "else": POINT,
}
FLAG = {"type": "boolean"}
APPEARANCE = {
    **dict.fromkeys(["top", "trousers", "shoes", "skin"], COLOUR),
    **{f"{part}_pattern": {"enum": list(PATTERNS)} for part in ("top", "trousers")},
    "height": _number(1, 2.2),
    "build": _number(0, 1),
}
WALKER = {"path": _list(WAYPOINT, 1), "speed": SPEED, **APPEARANCE}

SCENARIO = _record(
    ["target"],
    description={"type": "string"},
    map={"type": "string"},
    room=_list(POINT, 2, 2),
    seed={"type": "integer", "minimum": 0},
    vary=FLAG,
    walking={"enum": ["scripted", "navigating"]},
    duration=_number(1, 600),
    time_limit=_number(1, 600),
    goal=_record([], distance=_number(0.8, 3), side={"enum": ["behind", "left", "right"]}),
    ending={"enum": ["following", "stopped"]},
    most_behind=_number(1, 50),
    robot=_record([], at=POINT, heading=ANGLE, camera_tilt=_number(-20, 20), lidar=FLAG),
    walls=_list(_list(POINT, 2)),
    furniture=_list(
        _record(
            ["kind", "at"],
            kind={"enum": list(SIZES)},
            at=POINT,
            heading=ANGLE,
            size=_list(_number(0.02, 10), 3, 3),
        )
    ),
    stairwell=_list(POINT, 2, 2),
    target=_record(
        ["path"], kind={"enum": ["person", "object"]}, leaves=FLAG, waits=FLAG, **WALKER
    ),
    strangers=_list(
        _record(
            ["path"],
            starts_at_waypoint={"type": "integer", "minimum": 0},
            same_trousers=FLAG,
            **WALKER,
        ),
        most=10,
    ),
    light=_list(_record(["time", "level"], time=TIME, level=_number(0, 2))),
    faults=_list(
        _record(
            ["kind", "time", "duration"],
            kind={"enum": ["depth_holes", "no_depth", "no_colour", "no_odometry"]},
            time=TIME,
            duration=TIME,
            share=_number(0, 1),
        )
    ),
) | {"if": {"required": ["map"]}, "else": {"required": ["room"]}}

# Other programs add fields of their own.
MAP = {
    "type": "object",
    "required": ["image", "resolution", "origin"],
    "properties": {
        "image": {"type": "string"},
        "resolution": _number(0.002, 0.25),
        "origin": _list(_number(-1000, 1000), 3, 3),
        "negate": {"enum": [0, 1, False, True]},
        "occupied_thresh": _number(0, 1),
        "free_thresh": _number(0, 1),
        "mode": {"type": "string", "pattern": "(?i)^(trinary|scale|raw)$"},
    },
}
