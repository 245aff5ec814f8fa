"""The embedder: attention finds the upper and the lower body, and describes each."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_training.export import export
from tracking_training.networks.mobilenet_v4 import (
    CHANNELS,
    Convolution,
    MobileNetV4,
    half_precision,
)
from tracking_training.samples.identities import MOST_PEOPLE, SIZE

PARTS = 2
FEATURES = 128
WIDTH = 480
TEMPERATURE = 0.08
LOGIT_SCALE = 20.0
LEAST_SHOWN = 0.35  # of a part, for it to count
CENTRE_MOMENTUM = 0.5


class Identity(nn.Module):
    centres: Tensor
    training_only = ("centres",)

    def __init__(self) -> None:
        super().__init__()
        self.backbone = MobileNetV4()
        self.values = Convolution(sum(CHANNELS), WIDTH)
        self.attention = nn.Linear(WIDTH, PARTS)
        self.shown = nn.Linear(WIDTH, PARTS)
        self.describe = nn.Sequential(
            nn.BatchNorm1d(PARTS * WIDTH),
            nn.Conv1d(PARTS * WIDTH, PARTS * FEATURES, 1, groups=PARTS, bias=False),
            nn.BatchNorm1d(PARTS * FEATURES, affine=False),
        )
        # Each training person's running mean.
        self.register_buffer("centres", torch.zeros(MOST_PEOPLE, PARTS, FEATURES))

    def _values(self, crops: Tensor) -> Tensor:
        """(n, rows, columns, WIDTH)."""
        finest, fine, middle, top = self.backbone(crops)
        # The shallow features keep colour, which says most about who someone is.
        shallow = functional.avg_pool2d(finest, 4), functional.avg_pool2d(fine, 2)
        top = functional.interpolate(top, scale_factor=2.0)
        values: Tensor = self.values(torch.cat([*shallow, middle, top], 1))
        return values.permute(0, 2, 3, 1)

    def _parts(self, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Unit embeddings (n, PARTS, FEATURES), logits of how much of each shows, and attention."""
        cells = values.flatten(1, 2)
        attention = self.attention(cells).transpose(1, 2).softmax(2)
        pooled = attention @ cells
        described = self.describe(pooled.reshape(-1, PARTS * WIDTH, 1)).reshape(-1, PARTS, FEATURES)
        return functional.normalize(described, dim=2), self.shown(cells.mean(1)), attention

    def forward(self, crops: Tensor) -> Tensor:
        described, shown, _ = self._parts(self._values(crops))
        return described * shown.sigmoid()[..., None]

    def loss(self, crops: Tensor, people: Tensor, shown: Tensor, waist: Tensor) -> Tensor:
        """`people` from MOST_PEOPLE up are in this batch only. `waist` is a share of the rows."""
        with half_precision(crops):
            values = self._values(crops)
        described, predicted, attention = self._parts(values.float())
        showing = shown > LEAST_SHOWN
        rows = attention.unflatten(2, values.shape[1:3]).sum(3)
        return (
            0.5 * _contrast(described, people, showing)
            + self._recognition(described, people, showing)
            + 0.5 * _attention_on_own_rows(rows, waist, showing)
            + functional.binary_cross_entropy_with_logits(predicted, shown)
        )

    def _recognition(self, described: Tensor, people: Tensor, showing: Tensor) -> Tensor:
        """Online instance matching (Xiao et al. 2017): each part against everyone's mean."""
        counted = showing & (people < MOST_PEOPLE)[:, None]
        losses = []
        for part in range(PARTS):
            own, who = described[counted[:, part], part], people[counted[:, part]]
            centres = self.centres[:, part]
            known = centres[who].any(1)
            logits = LOGIT_SCALE * own[known] @ centres.clone().T
            losses.append(functional.cross_entropy(logits, who[known], reduction="none"))
            with torch.no_grad():
                means = functional.normalize((who[:, None] == who).float() @ own, dim=1)
                centres[who] = functional.normalize(
                    centres[who].lerp(means, CENTRE_MOMENTUM), dim=1
                )
        return torch.cat(losses).sum() / counted.sum().clamp(min=1)

    def export(self, path: Path) -> None:
        example = {"crops": torch.randint(256, (2, *SIZE[::-1], 3), dtype=torch.uint8)}
        export(self, example, ["parts"], path, free_axes={"crops": [0], "parts": [0]})


def _contrast(described: Tensor, people: Tensor, showing: Tensor) -> Tensor:
    """Supervised contrastive loss, for each part among the crops that show it, and for both."""
    cosines = torch.einsum("npf,mpf->pnm", described, described)
    both = showing.T[:, :, None] & showing.T[:, None]
    joint = (cosines * both).sum(0) / both.sum(0).clamp(min=1)
    cosines, both = torch.cat([cosines, joint[None]]), torch.cat([both, both.any(0)[None]])
    both = both & ~torch.eye(len(people), dtype=torch.bool, device=people.device)
    same = both & (people[:, None] == people)
    chances = (cosines / TEMPERATURE).masked_fill(~both, -1e4).log_softmax(2)
    return -(chances * same).sum() / same.sum()


def _attention_on_own_rows(rows: Tensor, waist: Tensor, showing: Tensor) -> Tensor:
    """Without this, both parts attend to the torso, and legs alone match nobody."""
    heights = (torch.arange(rows.shape[2], device=rows.device) + 0.5) / rows.shape[2]
    below = heights > waist[:, None]
    own = torch.stack([~below, below], 1)
    surprise = -((rows + 1e-6).log() * own).sum(2) / own.sum(2).clamp(min=1)
    return (surprise * showing).mean()
