"""Runs training/train_depth.py, and saves beside each model what PyTorch makes of random inputs."""

import sys
from pathlib import Path

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "training"))

import depth_network
import train_depth


@torch.no_grad()
def export_and_probe(network, file):
    depth_network.export(network, file)
    cues = torch.randn(1, depth_network.CUES, 32, 64)
    candidates = 10 + 5 * torch.rand(1, depth_network.CANDIDATES, 32, 64)
    value, sigma = network(cues, candidates)
    np.savez(file.with_suffix(""), cues=cues, candidates=candidates, value=value, sigma=sigma)


train_depth.export = export_and_probe
if __name__ == "__main__":  # each network has a process, which imports this file
    train_depth.main()
