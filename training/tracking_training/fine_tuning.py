"""Keeping a network from getting worse when it is fine-tuned on little or poor data."""

import copy
import math
import tempfile
from pathlib import Path
from typing import Any

import torch

from tracking_training.scores import Score

FEWEST_STEPS, MOST_STEPS = 100, 500
MOST_RATE = 0.3  # of the rate from ImageNet's weights
ENOUGH = 5000  # labels, from which the most steps and the highest rate are used
SHARES = (0.5, 0.25, 0.0)  # of the change to keep, tried in turn if all of it does harm


def schedule_for(labels: int) -> tuple[int, float]:
    """The steps, and the share of the rate: the less data there is, the less the weights move."""
    trust = math.sqrt(min(labels / ENOUGH, 1.0))
    return max(FEWEST_STEPS, round(trust * MOST_STEPS)), trust * MOST_RATE


class BeforeAndAfter:
    """Make it before training, and call `conclude` afterwards."""

    def __init__(self, network: Any, scores: list[Score]) -> None:
        self._network, self._scores = network, scores
        self._start = copy.deepcopy(network.state_dict())
        self._before = self._measure()
        for score, value in zip(scores, self._before, strict=True):
            print(f"{score.name}: {value:.3f} before", flush=True)

    def conclude(self, *, may_undo: bool) -> None:
        """If a score has worsened, go back towards the first weights (Wortsman et al. 2022)."""
        trained, after = copy.deepcopy(self._network.state_dict()), self._measure()
        self._print(after, "after")
        if not (may_undo and self._is_worse(after)):
            return
        for share in SHARES:
            self._network.load_state_dict(_between(self._start, trained, share))
            if not self._is_worse(after := self._measure() if share else self._before):
                break
        kept = f"only {share:.0%} of the change" if share else "none of the change"
        print(f"Training made a score worse, so {kept} is kept. More, or tighter, labels help.")
        self._print(after, "as written")

    def _measure(self) -> list[float]:
        if not self._scores:
            return []
        if not all(value.isfinite().all() for value in self._network.parameters()):
            return [math.nan] * len(self._scores)
        with tempfile.TemporaryDirectory() as folder:
            self._network.export(model := Path(folder, "model.onnx"))
            return [score.measure(self._network, model) for score in self._scores]

    def _is_worse(self, values: list[float]) -> bool:
        return any(map(Score.has_worsened, self._scores, self._before, values))

    def _print(self, values: list[float], when: str) -> None:
        for score, before, value in zip(self._scores, self._before, values, strict=True):
            print(f"{score.name}: {before:.3f} before, {value:.3f} {when}")


def _between(start: dict[str, Any], end: dict[str, Any], share: float) -> dict[str, Any]:
    return {
        name: torch.lerp(value, end[name], share) if share and value.is_floating_point() else value
        for name, value in start.items()
    }
