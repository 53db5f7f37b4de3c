"""Two networks that score actions on a raster. This module needs torch."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from planmend.rigid.scene import SIDE, Color

Module: Any = nn.Module
Raster = NDArray[np.uint8]

_CELL = 4
"""The side of the square of pixels that the small network sees as one."""


class Small(Module):  # type: ignore[misc]
    """Encodes a scene once, and scores an action by the features at its balls and overall."""

    updates, scenes, actions, rate, online_rate = 600, 12, 96, 3e-3, 5e-4
    is_mirrored = is_balanced_online = True

    def __init__(self, balls: int, width: int = 24, hidden: int = 64) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(len(Color), 12, 4, 2, 1), nn.ReLU(), nn.Conv2d(12, width, 4, 2, 1), nn.ReLU()
        )
        self.layers = nn.ModuleList(nn.Conv2d(width, width, 3, 1, d, d) for d in (1, 2, 4))
        self.head = nn.Sequential(
            nn.Linear(balls * (2 * width + 2) + width, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, 1),
        )

    @staticmethod
    def prepare(raster: Raster) -> Raster:
        """Count each colour's pixels by cell. Red is never there, so its plane holds the height."""
        cells = SIDE // _CELL
        cell = np.arange(SIDE) // _CELL
        keys = (raster.astype(np.intp) * cells + cell[:, None]) * cells + cell
        counts = np.bincount(keys.ravel(), minlength=(len(Color) + 1) * cells**2)
        planes = counts.reshape(-1, cells, cells)[1:].astype(np.uint8)
        planes[0] = np.arange(cells)[:, None] * _CELL**2 // cells
        return planes

    def forward(self, scenes: Tensor, actions: Tensor) -> Tensor:
        features = self.stem(scenes.float().contiguous(memory_format=torch.channels_last) / 4)
        for layer in self.layers:
            features = features + functional.relu(layer(features))
        balls = 2 * actions.unflatten(-1, (-1, 3)) - 1
        # A ball falls, so what lies anywhere in its column matters too.
        columns = features.amax(dim=2, keepdim=True)
        sampled = [
            functional.grid_sample(each, balls[..., :2], padding_mode="border", align_corners=False)
            .permute(0, 2, 3, 1)
            .flatten(2)
            for each in (features, columns)
        ]
        overall = features.mean(dim=(2, 3))[:, None].expand(-1, actions.shape[1], -1)
        return self.head(torch.cat([*sampled, overall, 2 * balls[..., 1:].flatten(2)], -1))[..., 0]


class _Block(Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        first, second = _normed(inputs, outputs, 3, stride), _normed(outputs, outputs, 3, 1)
        self.main = nn.Sequential(first, nn.ReLU(), second)
        self.bypass = nn.Identity() if stride == 1 else _normed(inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.main(features) + self.bypass(features))


def _normed(inputs: int, outputs: int, kernel: int, stride: int) -> Any:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    nn.init.kaiming_normal_(convolution.weight, mode="fan_out")
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Paper(Module):  # type: ignore[misc]
    """PHYRE's: a ResNet-18, with the action scaling and shifting the input of its last stage."""

    updates, scenes, actions, rate, online_rate = 100_000, 64, 1, 3e-4, 1e-4
    is_mirrored = is_balanced_online = False

    def __init__(self, balls: int) -> None:
        super().__init__()
        widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
        blocks = list(map(_Block, widths, widths[1:]))
        stem = _normed(len(Color) + 1, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        self.early, self.late = nn.Sequential(*stem, *blocks[:-2]), nn.Sequential(*blocks[-2:])
        self.film = nn.Sequential(nn.Linear(3 * balls, 256), nn.ReLU(), nn.Linear(256, 512))
        self.head = nn.Linear(512, 1)

    @staticmethod
    def prepare(raster: Raster) -> Raster:
        return raster

    def forward(self, scenes: Tensor, actions: Tensor) -> Tensor:
        planes = functional.one_hot(scenes.long(), len(Color) + 1).permute(0, 3, 1, 2).float()
        scales, shifts = self.film(actions)[..., None, None].chunk(2, dim=2)
        features = (self.early(planes)[:, None] * scales + shifts).flatten(0, 1)
        return self.head(self.late(features).amax(dim=(2, 3))).view(actions.shape[:2])
