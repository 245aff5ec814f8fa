"""What a person looks like."""

from dataclasses import dataclass

Colour = tuple[float, ...]  # linear RGB from 0 to 1
PATTERNS = ("plain", "stripes", "checks", "blotches")
MESH_HEIGHT = 1.8  # m
STOUTEST = 0.03  # m that the stoutest build adds all round


@dataclass(frozen=True)
class Appearance:
    top: Colour
    trousers: Colour
    top_pattern: str = "plain"
    trousers_pattern: str = "plain"
    skin: Colour = (0.8, 0.55, 0.39)
    shoes: Colour | None = None
    height: float = MESH_HEIGHT
    build: float = 0.0  # 0 is slim and 1 is stout

    @property
    def scale(self) -> float:
        return self.height / MESH_HEIGHT
