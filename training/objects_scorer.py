"""Trains the object mapper's graph scorer, and writes the weights that are compiled in.

build/bench/bench_objects_graphs 200 > graphs.jsonl
python training/objects_scorer.py graphs.jsonl
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

WEIGHTS = Path(__file__).resolve().parents[1] / "src" / "objects" / "graph_scorer_weights.inc"

# As in src/objects/pair_graph.h and graph_scorer.cpp.
NODE_FEATURES = 10
EDGE_FEATURES = 4
PAIRS = 5
EDGES = 10
WIDTH = 16
MAX_CORRECTION = 6

ABSENT = -1e4  # the log-odds of a pair that is only padding
BATCH = 256
HELD_OUT = 0.15
# Keeps the correction near zero where the data say little: other detectors err in other ways.
CORRECTION_COST = 1e-3


class Observations(NamedTuple):
    """Each observation's candidate pairs, padded, and what each of them hears."""

    weight: Tensor
    right: Tensor
    log_odds: Tensor
    features: Tensor
    heard: Tensor
    is_heard: Tensor

    def pick(self, rows: Tensor) -> "Observations":
        return Observations(*(column[rows] for column in self))


def read(path: Path) -> Observations:
    lines = path.read_text().splitlines()
    count = len(lines)
    weight = np.zeros(count, np.float32)
    right = np.zeros((count, PAIRS), bool)
    log_odds = np.full((count, PAIRS), ABSENT, np.float32)
    features = np.zeros((count, PAIRS, NODE_FEATURES), np.float32)
    heard = np.zeros((count, PAIRS, EDGES, NODE_FEATURES + EDGE_FEATURES), np.float32)
    is_heard = np.zeros((count, PAIRS, EDGES, 1), bool)
    for i, entry in enumerate(map(json.loads, lines)):
        weight[i] = entry["weight"]
        for j, pair in enumerate(entry["pairs"]):
            right[i, j], log_odds[i, j] = pair["right"], pair["log_odds"]
            features[i, j] = pair["features"]
            for k, edge in enumerate(pair["heard"]):
                heard[i, j, k], is_heard[i, j, k] = edge, True
    return Observations(
        *map(torch.from_numpy, (weight, right, log_odds, features, heard, is_heard))
    )


class Scorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Linear(NODE_FEATURES, WIDTH)
        self.listen = nn.Linear(WIDTH, WIDTH)
        self.speak = nn.Linear(WIDTH, WIDTH)
        self.relate = nn.Linear(EDGE_FEATURES, WIDTH)
        self.combine = nn.Linear(3 * WIDTH, WIDTH)
        self.decide = nn.Linear(WIDTH, 1)

    def forward(self, features: Tensor, heard: Tensor, is_heard: Tensor) -> Tensor:
        state = self.encode(features).relu()
        theirs, edges = heard.split([NODE_FEATURES, EDGE_FEATURES], -1)
        spoken = self.speak(self.encode(theirs).relu()) + self.relate(edges)
        messages = (self.listen(state).unsqueeze(-2) + spoken).relu() * is_heard
        summary = torch.cat([state, messages.sum(-2) / EDGES, messages.amax(-2)], -1)
        raw = self.decide(self.combine(summary).relu()).squeeze(-1)
        return MAX_CORRECTION * torch.tanh(raw / MAX_CORRECTION)


def corrections(scorer: Scorer, data: Observations) -> Tensor:
    real = data.log_odds > ABSENT
    found = scorer(data.features[real], data.heard[real], data.is_heard[real])
    return torch.zeros_like(data.log_odds).masked_scatter(real, found)


def losses(data: Observations, correction: Tensor) -> tuple[Tensor, Tensor]:
    """The mean surprise at the truth, and the share of wrong choices."""
    logits, right = data.log_odds + correction, data.right
    surprise = logits.logsumexp(1) - logits.masked_fill(~right, ABSENT).logsumexp(1)
    wrong = ~right.gather(1, logits.argmax(1, keepdim=True)).squeeze(1)
    share = data.weight / data.weight.sum()
    return (share * surprise).sum(), (share * wrong).sum()


def train(data: Observations, epochs: int) -> Scorer:
    scorer = Scorer()
    optimiser = torch.optim.AdamW(scorer.parameters(), weight_decay=0.02)
    steps = epochs * -(-len(data.weight) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps)
    for _ in range(epochs):
        for rows in torch.randperm(len(data.weight)).split(BATCH):
            batch = data.pick(rows)
            correction = corrections(scorer, batch)
            loss = losses(batch, correction)[0] + CORRECTION_COST * correction.square().mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    return scorer


def weights_text(scorer: Scorer) -> str:
    """Also gives the output for the graph in the test GraphScorer.AgreesWithPyTorch."""
    first, second = torch.linspace(-1, 1, NODE_FEATURES), torch.linspace(1, 0, NODE_FEATURES)
    heard = torch.cat([second, torch.linspace(0, 1, EDGE_FEATURES)])[None]
    probe = float(scorer(first, heard, torch.ones(1, 1)))
    lines = [f"// Written by training/objects_scorer.py. Its probe gives {probe:.5f}"]
    for layer in scorer.children():
        assert isinstance(layer, nn.Linear)
        rows = (
            [*layer.weight.T, layer.bias] if layer.out_features > 1 else [*layer.weight, layer.bias]
        )
        lines += [" ".join(f"{value:.5f}F," for value in row.tolist()) for row in rows]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)

    data = read(args.graphs)
    rows = torch.arange(len(data.weight))
    # The file is in order of scenes, so its end holds scenes of its own.
    split = round((1 - HELD_OUT) * len(rows))
    scorer = train(data.pick(rows[:split]), args.epochs)
    held_out = data.pick(rows[split:])
    with torch.no_grad():
        correction = corrections(scorer, held_out)
        for name, used in (("without", 0 * correction), ("with", correction)):
            surprise, wrong = losses(held_out, used)
            print(f"held out, {name} the scorer: surprise {surprise:.4f}, wrong {wrong:.2%}")
        args.out.write_text(weights_text(scorer))
    print(f"{sum(values.numel() for values in scorer.parameters())} parameters")


if __name__ == "__main__":
    main()
