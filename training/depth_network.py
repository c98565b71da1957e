"""The network that both depth models use, its losses and its export."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

CUES = 32  # as in src/depth/network_input.h
CANDIDATES = 8
SHARPNESS = 5.0  # on the scores, so that a cell between two surfaces takes one and not their mean
GRADIENT_WEIGHT = 0.25  # errors are correlated, so at 1 equation 8 would pull the sigma far down


@dataclass(frozen=True)
class Task:
    name: str
    output: str
    tolerance: float  # the error that makes a value wrong: px of disparity, or of log depth


STEREO = Task("stereo", "disparity", 1.0)
MULTI_VIEW = Task("multi_view", "log_depth", 0.05)


class Convolution(nn.Module):
    """Its weights are one matrix, which is what the optimiser Muon takes."""

    def __init__(self, ins: int, outs: int, side: int, stride: int = 1, gain: float = 2) -> None:
        super().__init__()
        self.shape, self.stride = (outs, side, side, ins), stride
        fan_in = ins * side * side
        self.weight = nn.Parameter(torch.randn(outs, fan_in) * math.sqrt(gain / fan_in))
        self.bias = nn.Parameter(torch.zeros(outs))

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return functional.conv2d(x, kernel, self.bias, self.stride, (self.shape[1] - 1) // 2)


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


class ChoiceNetwork(nn.Module):
    """A U-Net that scores each cell's candidates, corrects their blend and gives its sigma.

    The finest level costs most, so it has 1x1 kernels alone.
    """

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task
        self.gain = 1.0  # on the sigma, set by calibration
        self.down1 = Convolution(CUES, 32, 2, stride=2)
        self.down2 = Convolution(32, 32, 3, stride=2)
        self.at2 = Convolution(32, 32, 3)
        self.down3 = Convolution(32, 48, 3, stride=2)
        self.at3 = nn.ModuleList(Convolution(48, 48, 3, gain=0.5) for _ in range(3))
        self.up3 = Convolution(48, 32, 1, gain=0.5)
        self.up2 = Convolution(32, 32, 3, gain=1)
        self.up1 = Convolution(32, 32, 3, gain=1)
        self.cell = Convolution(CUES, 32, 1, gain=1)
        self.mix = Convolution(32, 16, 1)
        self.head = Convolution(16, CANDIDATES + 2, 1, gain=0.05)

    def decide(self, cues: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The value, its Laplace scale and the candidates' scores."""
        half = self.down1(cues).relu()
        quarter = self.at2(self.down2(half).relu()).relu()
        eighth = self.down3(quarter).relu()
        for layer in self.at3:
            eighth = (layer(eighth) + eighth).relu()
        quarter = self.up2(quarter + doubled(self.up3(eighth))).relu()
        half = self.up1(half + doubled(quarter))
        cell = (self.cell(cues) + doubled(half)).relu()
        head = self.head(self.mix(cell).relu()).contiguous()
        scores, offset, log_scale = head.split([CANDIDATES, 1, 1], dim=1)
        # Spelt out, because ONNX Runtime's softmax across channels transposes twice.
        weights = (scores - scores.detach().amax(1, keepdim=True)).exp()
        blend = (weights * candidates).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
        unit = self.task.tolerance
        scale = unit * (0.5 * log_scale.clamp(max=6).exp() + 0.02)
        return blend + 0.1 * unit * offset, scale, scores

    def forward(self, cues: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor]:
        """The value and its standard deviation, which is root 2 Laplace scales."""
        value, scale, _ = self.decide(cues, candidates)
        return value, math.sqrt(2) * self.gain * scale


def masked_mean(values: Tensor, known: Tensor) -> Tensor:
    return (values * known).sum() / known.sum().clamp(min=1)


def laplace_loss(error: Tensor, scale: Tensor, known: Tensor) -> Tensor:
    """Equations 9 and 13."""
    return masked_mean(error.abs() / scale + scale.log(), known)


def gradient_loss(error: Tensor, scale: Tensor, known: Tensor, axis: int) -> Tensor:
    """The Laplace loss of central differences, with the scale of equations 10 and 11."""

    def pair(x: Tensor) -> tuple[Tensor, Tensor]:
        return x.narrow(axis, 2, x.shape[axis] - 2), x.narrow(axis, 0, x.shape[axis] - 2)

    return laplace_loss(torch.sub(*pair(error)), torch.hypot(*pair(scale)), torch.mul(*pair(known)))


def fit(misses: Tensor) -> Tensor:
    """Near 1 within the tolerance and near 0 beyond, where a near miss is as bad as a far one."""
    return 1 / (1 + misses.square().square())


def choice_loss(scores: Tensor, misses: Tensor, known: Tensor) -> Tensor:
    """Rewards weight on candidates within the tolerance, which the blend alone teaches slowly."""
    fits = fit(misses) + 1e-3
    return masked_mean(-((scores / SHARPNESS).softmax(1) * fits).sum(1, keepdim=True).log(), known)


def total_loss(network: ChoiceNetwork, cues: Tensor, candidates: Tensor, truth: Tensor) -> Tensor:
    """`truth` is NaN where unknown."""
    known, truth = truth.isfinite().float(), truth.nan_to_num()
    value, scale, scores = network.decide(cues, candidates)
    error = value - truth
    loss = laplace_loss(error, scale, known)
    if network.task == STEREO:  # equation 8
        for axis in (2, 3):
            loss = loss + GRADIENT_WEIGHT * gradient_loss(error, scale, known, axis)
    tolerance = network.task.tolerance
    loss = loss + 2 * masked_mean(1 - fit(error / tolerance), known)
    return loss + 2 * choice_loss(scores, (candidates - truth) / tolerance, known)


def export(network: ChoiceNetwork, file: Path) -> None:
    """As docs/networks.md specifies."""
    names = ["cues", "candidates", network.task.output, "sigma"]
    torch.onnx.export(
        network,
        (torch.zeros(1, CUES, 16, 16), torch.zeros(1, CANDIDATES, 16, 16)),
        str(file),
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {2: "height", 3: "width"} for name in names},
        opset_version=17,
        dynamo=False,
    )
