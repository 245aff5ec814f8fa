"""The identity network: attention finds the upper and the lower body, and describes each."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracking_models.embedding import SIZE
from tracking_models.training.backbone import Backbone
from tracking_models.training.export import export
from tracking_models.training.layers import Merge, Separable, pointwise

PARTS = 2
FEATURES = 48
TEMPERATURE = 0.1


class Identity(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(stages=3)
        self.coarse = nn.Sequential(pointwise(40, 48), Separable(48, 5))
        self.context = Merge(48 + 24, 48, (3,))
        self.attention = nn.Conv2d(48, PARTS, 1)
        self.shown = nn.Sequential(nn.Flatten(), nn.Linear(48 * 18, PARTS))
        # A shallow path keeps colour, which says most about who someone is.
        self.colour = nn.Sequential(pointwise(3 + 16, 32), nn.AvgPool2d(2))
        self.values = pointwise(48 + 32, 128)
        self.describe = nn.Sequential(
            nn.Conv1d(PARTS * 128, PARTS * FEATURES, 1, groups=PARTS),
            nn.BatchNorm1d(PARTS * FEATURES, affine=False),
        )

    def parts(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Unit descriptions (n, PARTS, FEATURES), and logits of how much of each part shows."""
        pixels = self.backbone.normalised(crops)
        fine, middle, coarse = self.backbone(pixels)
        coarse = self.coarse(coarse)
        context = self.context(coarse, middle)
        colour = self.colour(torch.cat([functional.avg_pool2d(pixels, 4), fine], 1))
        values = self.values(torch.cat([context, colour], 1)).flatten(2)
        pooled = self.attention(context).flatten(2).softmax(2) @ values.transpose(1, 2)
        described = self.describe(pooled.reshape(-1, PARTS * 128, 1)).reshape(-1, PARTS, FEATURES)
        return functional.normalize(described, dim=2), self.shown(coarse)

    def forward(self, crops: Tensor) -> Tensor:
        described, shown = self.parts(crops)
        return described * shown.sigmoid()[..., None]

    def loss(self, crops: Tensor, people: Tensor, shown: Tensor) -> Tensor:
        """Supervised contrastive, for each part among the crops that show it, and for both."""
        described, predicted = self.parts(crops)
        cosines = torch.einsum("npf,mpf->pnm", described, described)
        both = (shown.T[:, :, None] > 0.4) & (shown.T[:, None] > 0.4)
        joint = (cosines * both).sum(0) / both.sum(0).clamp(min=1)
        cosines, both = torch.cat([cosines, joint[None]]), torch.cat([both, both.any(0)[None]])
        both = both & ~torch.eye(len(crops), dtype=torch.bool, device=crops.device)
        same = both & (people[:, None] == people)
        chances = (cosines / TEMPERATURE).masked_fill(~both, -1e4).log_softmax(2)
        contrast = -(chances * same).sum() / same.sum()
        return contrast + functional.binary_cross_entropy_with_logits(predicted, shown)

    def export(self, path: Path) -> None:
        example = {"crops": torch.randint(256, (2, *SIZE[::-1], 3), dtype=torch.uint8)}
        export(self, example, ["parts"], path, free_axes={"crops": [0], "parts": [0]})
