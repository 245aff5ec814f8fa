"""The paper's network (equations 2 to 4), trained anew on each image. The one use of PyTorch."""

import numpy as np
import torch
from torch import nn

from tracking_models.session import Compute
from tracking_util.arrays import Array, Image

BLOCKS = 3  # the paper's M, which it does not state
CHANNELS = 32
LEARNING_RATE = 1e-4


def _network(classes: int) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs in [3] + [CHANNELS] * (BLOCKS - 1):
        layers.extend(
            [nn.Conv2d(inputs, CHANNELS, 3, padding=1), nn.BatchNorm2d(CHANNELS), nn.ReLU()]
        )
    layers.extend([nn.Conv2d(CHANNELS, CHANNELS, 1), nn.BatchNorm2d(CHANNELS)])
    return layers.append(nn.Conv2d(CHANNELS, classes, 1))  # fully connected, pixel by pixel


def learn_classes(
    image: Image, labels: Array, *, iterations: int, compute: Compute, seed: int = 0
) -> Array:
    """Fit the network to the pre-classification `labels` (h, w); return its own classes."""
    device = torch.device(
        "cuda" if compute.device != "cpu" and torch.cuda.is_available() else "cpu"
    )
    torch.set_num_threads(compute.threads)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _network(int(labels.max()) + 1)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    rgb = torch.from_numpy(image[None, :, :, ::-1] / np.float32(255)).permute(0, 3, 1, 2).to(device)
    wanted = torch.from_numpy(labels.ravel()).long().to(device)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)

    def responses() -> torch.Tensor:
        return network(rgb).permute(0, 2, 3, 1).flatten(0, 2)

    for _ in range(iterations):
        optimiser.zero_grad()
        nn.functional.cross_entropy(responses(), wanted).backward()
        optimiser.step()
    return responses().argmax(1).view(labels.shape).cpu().numpy()
