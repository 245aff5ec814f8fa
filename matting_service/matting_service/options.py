"""What can be asked of matting."""

from dataclasses import dataclass

from tracking_util.errors import InputError

METHODS = ("best", "quick", "paper", "none")
SUBJECTS = ("all", "largest", "everyone")  # `all` leaves out those who are out of focus
STAGES = {
    "best": ("detail", "sam", "clear", "colour", "vote", "edges"),
    "quick": ("sam", "clear", "edges"),
    "paper": ("correct", "clear", "network", "vote"),
    "none": (),
}
MODEL_INPUTS = ("auto", "modnet", "isnet", "imagenet")  # see segmenters.SCALINGS


@dataclass(frozen=True)
class Options:
    method: str = "best"
    subject: str = "all"
    skip: frozenset[str] = frozenset()
    preclassifier: str = "felzenszwalb"
    theta: float = 0.7
    iterations: int = 500
    person: int | None = None  # counted from 1, from the left

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("method", self.method, METHODS),
            ("subject", self.subject, SUBJECTS),
        ):
            if value not in choices:
                raise InputError(f"{name} is {value[:40]!r}; choose {', '.join(choices)}")
        if unknown := self.skip - set(STAGES[self.method]):
            stages = ", ".join(STAGES[self.method]) or "none"
            raise InputError(
                f"method {self.method} has no stage {min(unknown)!r}; it has: {stages}"
            )
        if not 0.5 <= self.theta <= 1:
            raise InputError(f"theta is {self.theta:g}; it must be from 0.5 to 1")

    def runs(self, stage: str) -> bool:
        return stage in STAGES[self.method] and stage not in self.skip
