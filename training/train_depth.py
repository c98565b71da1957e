"""Makes the data for both depth networks, trains them, calibrates their sigmas and exports them."""

import argparse
import json
import math
import multiprocessing
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from depth_data import REAL_SCENES, Example, as_batch, crop, make_examples
from depth_network import MULTI_VIEW, STEREO, ChoiceNetwork, Task, export, total_loss
from torch import Tensor

ROOT = Path(__file__).resolve().parents[1]
BATCH = 6
CROP = (64, 96)  # cells
STEPS = {STEREO: 26_000, MULTI_VIEW: 14_000}
WITHIN_TWO_SIGMA = 0.92  # of degraded examples; ordinary pictures then come to 95% or more


def train(task: Task, examples: list[Example], steps: int, device: str) -> ChoiceNetwork:
    torch.manual_seed(1)
    random = np.random.default_rng(1)
    network = ChoiceNetwork(task)
    network.to(device)
    matrices = [each for each in network.parameters() if each.ndim == 2]
    biases = [each for each in network.parameters() if each.ndim == 1]
    optimisers = [
        torch.optim.Muon(matrices, lr=0.012, weight_decay=0.02),
        torch.optim.Adam(biases, lr=0.002),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 50, 1 - step / steps))
        for each in optimisers
    ]
    losses = []
    for step in range(1, steps + 1):
        drawn = random.integers(len(examples), size=BATCH)
        batch = as_batch([crop(examples[index], *CROP, random) for index in drawn])
        loss = total_loss(network, *(part.to(device) for part in batch))
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append(loss.item())
        if step % math.ceil(steps / 10) == 0:
            print(f"{task.name}: step {step} of {steps}, loss {np.mean(losses):.3f}", flush=True)
            losses.clear()
    network.cpu().eval()
    return network


@torch.no_grad()
def calibrate(network: ChoiceNetwork, examples: list[Example]) -> dict[str, float]:
    """Sets the one gain that puts WITHIN_TWO_SIGMA of the median example's errors within two sigma.

    Over all pixels at once, the few examples in which a whole wall fails would decide it.
    """
    errors: list[Tensor] = []
    gains = []
    for example in examples:
        cues, candidates, truth = as_batch([example])
        value, sigma = network(cues, candidates)
        known = truth.isfinite()
        errors.append((torch.stack([value, candidates[:, :1]]) - truth).abs()[:, known])
        gains.append(float((errors[-1][0] / sigma[known]).quantile(WITHIN_TWO_SIGMA)) / 2)
    network.gain = float(np.median(gains))
    error, base_error = torch.cat(errors, dim=1).numpy()
    return {
        "gain": network.gain,
        "wrong": float(np.mean(error > network.task.tolerance)),
        "wrong_without_network": float(np.mean(base_error > network.task.tolerance)),
        "mean_error": float(np.mean(error)),
        "mean_error_without_network": float(np.mean(base_error)),
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--middlebury", type=Path, help="a folder of Middlebury's scenes")
    parser.add_argument("--out", type=Path, default=ROOT / "weights")
    parser.add_argument("--only", choices=[task.name for task in STEPS], help="train one network")
    parser.add_argument("--length", type=float, default=1, help="scales the number of steps")
    parser.add_argument("--size", type=float, default=1, help="scales the number of examples")
    parser.add_argument("--threads", type=int, default=1, help="for each network")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--program", type=Path, default=ROOT / "build/training/make_depth_data")
    arguments = parser.parse_args()
    if min(arguments.length, arguments.size, arguments.threads) <= 0:
        parser.error("--length, --size and --threads must be positive")
    if not arguments.program.is_file():
        parser.error(f"there is no {arguments.program}: build the target make_depth_data")
    if arguments.device == "cuda" and not torch.cuda.is_available():
        parser.error("this PyTorch finds no CUDA device")
    for scene in sum(REAL_SCENES.values(), []) if arguments.middlebury else []:
        if not (arguments.middlebury / scene).is_dir():
            parser.error(f"{arguments.middlebury} lacks the scene {scene}")
    return arguments


def make_network(task: Task, arguments: argparse.Namespace) -> None:
    def examples(part: str) -> list[Example]:
        return make_examples(
            arguments.program,
            task.name,
            part,
            arguments.middlebury,
            arguments.size,
            arguments.threads,
        )

    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # the weights of poor candidates underflow, which is slow
    warnings.filterwarnings("ignore", category=DeprecationWarning)  # of the TorchScript exporter
    steps = math.ceil(arguments.length * STEPS[task])
    network = train(task, examples("train"), steps, arguments.device)
    scores = calibrate(network, examples("validation"))
    export(network, arguments.out / f"{task.name}.onnx")
    print(f"{task.name}: validation {json.dumps(scores)}", flush=True)


def main() -> None:
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    tasks = [task for task in STEPS if arguments.only in (None, task.name)]
    # Such small networks gain more from a process each than from threads.
    with ProcessPoolExecutor(len(tasks), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(make_network, tasks, [arguments] * len(tasks)))


if __name__ == "__main__":
    main()
