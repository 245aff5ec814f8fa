"""What can be asked of matting."""

from dataclasses import dataclass

from tracking_util.errors import InputError

METHODS = ("best", "paper", "none")
SUBJECTS = ("all", "largest")
STAGES = {
    "best": ("detail", "colour", "vote", "edges"),
    "paper": ("correct", "clear", "network", "vote"),
    "none": (),
}


@dataclass(frozen=True)
class Options:
    method: str = "best"
    subject: str = "all"
    skip: frozenset[str] = frozenset()
    preclassifier: str = "felzenszwalb"
    theta: float = 0.7
    iterations: int = 500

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
