"""The training loop that all our networks share."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from tracking_util.arrays import Array
from tracking_util.errors import InputError
from tracking_util.files import replacing

CHECKPOINT_EVERY = 200


def _schedule(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / (0.03 * steps + 1))
    return warm_up * (0.01 + 0.99 * (1 + math.cos(math.pi * step / steps)) / 2)


def fit(
    network: nn.Module,
    loss: Callable[..., Tensor],
    batch: Callable[[Generator], list[Array]],
    *,
    steps: int,
    rate: float,
    backbone_share: float,
    seed: int,
    checkpoint: Path,
    keep_statistics: bool = False,
) -> None:
    """Train with AdamW, on a GPU if there is one, carrying on from `checkpoint` if it exists.

    The pretrained backbone learns at `backbone_share` of the rate. A step's batch depends only
    on the seed and the step, so resuming changes nothing. With `keep_statistics`, batch
    normalisation keeps its means and variances, which a few scenes would skew.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for module in network.modules() if keep_statistics else ():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            module.eval()
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    groups = [
        {"params": [v for n, v in trained.items() if n.startswith("backbone") == pretrained]}
        for pretrained in (False, True)
    ]
    optimiser = torch.optim.AdamW(groups, rate, weight_decay=0.02, fused=True)
    done = 0
    if checkpoint.exists():
        try:
            saved = torch.load(checkpoint, map_location=device)
            network.load_state_dict(saved["network"])
            optimiser.load_state_dict(saved["optimiser"])
        except (RuntimeError, KeyError, ValueError):
            raise InputError(f"{checkpoint} is not a checkpoint of this network") from None
        done = saved["step"]
    average = None
    progress = tqdm(range(done, steps), f"training on {device}", steps, initial=done, mininterval=1)
    for step in progress:
        for group, share in zip(optimiser.param_groups, (1, backbone_share), strict=True):
            group["lr"] = rate * share * _schedule(step, steps)
        arrays = batch(np.random.default_rng([seed, step]))
        torch.manual_seed(seed + step)
        error = loss(*(torch.from_numpy(array).to(device) for array in arrays))
        optimiser.zero_grad()
        error.backward()
        nn.utils.clip_grad_norm_(trained.values(), 5.0)
        optimiser.step()
        average = error.item() if average is None else 0.98 * average + 0.02 * error.item()
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            with replacing(checkpoint) as partial, partial.open("wb") as file:
                torch.save({**state, "step": step + 1}, file)
    network.cpu().eval()
