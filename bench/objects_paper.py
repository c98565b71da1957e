"""Reruns the 60 main, 15 gate and 45 ablation runs of "Uncertainty-Aware Fusion Method for Indoor
Object-Level 3D Semantic Landmarks", and writes its Tables 2 to 5 and Figures 2 to 4."""

import argparse
import copy
import subprocess
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from objects_runs import (
    BUILD,
    GENERATOR_HELP,
    Json,
    Run,
    load_generator,
    markdown_table,
    run_mapper,
)
from scipy import stats

Array = NDArray[np.float64]
MainRuns = dict[tuple[str, str], list[Run]]  # by level and method, in order of seeds

GATES, FUSIONS = ("euclidean", "mahalanobis"), ("independent", "correlated")
METHODS = [f"{gate}-{fusion}" for gate, fusion in product(GATES, FUSIONS)]
MAIN_SEEDS, GATE_SEEDS, ABLATION_SEEDS = range(1, 6), range(6, 11), range(11, 26)
ASSOCIATION = ("f1", "false_merge_share", "duplicate_share", "id_switches", "ms_a_frame")
CONSISTENCY = ("position_rmse_mm", "mean_nees", "coverage_9545")
DEPTH = ("depth_rmse_mm", "depth_mae_mm", "depth_p95_mm")
ABLATED = ("--method", "mahalanobis-correlated")
CHI2_2_95 = 5.991


def column(runs: Sequence[Run], key: str) -> Array:
    return np.array([run.scores[key] for run in runs])


def spread(runs: Sequence[Run], key: str) -> str:
    values = column(runs, key)
    return f"{values.mean():.4g} ± {values.std(ddof=1):.3g}"


def summary(groups: dict[str, list[Run]], keys: Sequence[str]) -> str:
    rows = ([name, *(spread(runs, key) for key in keys)] for name, runs in groups.items())
    return markdown_table(["", *keys], rows)


def paired(before: Sequence[Run], after: Sequence[Run], keys: Sequence[str]) -> str:
    rows = []
    for key in keys:
        change = column(after, key) - column(before, key)
        mean, half = change.mean(), stats.t.ppf(0.975, len(change) - 1) * stats.sem(change)
        interval = f"{mean:+.3g} [{mean - half:+.3g}, {mean + half:+.3g}]"
        signs = f"{np.sum(change < 0)} / {np.sum(change > 0)} of {len(change)}"
        rows.append([key, spread(before, key), spread(after, key), interval, signs])
    return markdown_table(["", "Before", "After", "Change [95% CI]", "Lower / higher"], rows)


def with_depth_errors(frames: Sequence[Json], errors: Array) -> list[Json]:
    """Moves each observation along its ray."""
    changed, left = copy.deepcopy(list(frames)), iter(errors)
    for frame in changed:
        for observation in frame["observations"]:
            ray = np.subtract(observation["position"], frame["camera"])
            moved = observation["position"] + next(left) * ray / np.linalg.norm(ray)
            observation["position"] = moved.tolist()
    return changed


def ablation_run(generator: Any, seed: int, *, robust: bool, isotropic: bool) -> Run:
    frames, truth = generator.simulate(generator.LEVELS["moderate"], seed)
    count = sum(len(frame["observations"]) for frame in frames)
    command = [str(BUILD / "bench" / "bench_objects_depth"), str(seed), str(count)]
    errors = np.loadtxt(subprocess.check_output(command, text=True).splitlines())[:, int(robust)]
    frames = with_depth_errors(frames, errors)
    if isotropic:
        for observation in (each for frame in frames for each in frame["observations"]):
            variance = np.mean(observation["covariance"][::4])
            observation["covariance"] = (variance * np.eye(3)).ravel().tolist()
    run = run_mapper(generator, frames, truth, *ABLATED)
    sizes = 1000 * np.abs(errors)
    figures = (np.sqrt(np.mean(sizes**2)), sizes.mean(), np.percentile(sizes, 95))
    run.scores.update(zip(DEPTH, figures, strict=True))
    return run


def level_runs(generator: Any, level: str, seeds: range, *options: str) -> list[Run]:
    cases = (generator.simulate(generator.LEVELS[level], seed) for seed in seeds)
    return [run_mapper(generator, frames, truth, *options) for frames, truth in cases]


def tables(generator: Any, main_runs: MainRuns) -> dict[str, str]:
    def pooled(word: str) -> list[Run]:
        return [run for (_, method), runs in main_runs.items() if word in method for run in runs]

    def ablation(*, robust: bool, isotropic: bool) -> list[Run]:
        return [
            ablation_run(generator, s, robust=robust, isotropic=isotropic) for s in ABLATION_SEEDS
        ]

    groups = {", ".join(key): runs for key, runs in main_runs.items()}
    gates = {
        gate: level_runs(
            generator, "moderate", GATE_SEEDS, *ABLATED, "--set", f"objects.mahalanobis_gate={gate}"
        )
        for gate in ("7.815", "11.345", "16")
    }
    proposed = ablation(robust=True, isotropic=False)
    return {
        "Table 2. Association": summary(groups, ASSOCIATION),
        "From Euclidean to Mahalanobis": paired(pooled(GATES[0]), pooled(GATES[1]), ASSOCIATION),
        "Table 3. Accuracy and consistency": summary(groups, CONSISTENCY),
        "From independent to correlated": paired(
            pooled(FUSIONS[0]), pooled(FUSIONS[1]), CONSISTENCY
        ),
        "Table 4. The squared Mahalanobis gate": summary(gates, ASSOCIATION),
        "Table 5(a). From mean to robust depth": paired(
            ablation(robust=False, isotropic=False), proposed, (*DEPTH, CONSISTENCY[0])
        ),
        "Table 5(b). From isotropic to anisotropic covariance": paired(
            ablation(robust=True, isotropic=True), proposed, ("f1", *CONSISTENCY)
        ),
    }


def plot_anchors(axes: Any, truth: Json) -> None:
    for name in sorted({each["class"] for each in truth["objects"]}):
        points = np.array([each["position"] for each in truth["objects"] if each["class"] == name])
        axes.scatter(points[:, 0], points[:, 1], s=90, alpha=0.6, label=name)
    axes.set(aspect="equal", xlabel="x, m", ylabel="y, m")


def scene_figure(frames: Sequence[Json], truth: Json) -> Any:
    figure, axes = plt.subplots(layout="constrained")
    plot_anchors(axes, truth)
    axes.plot(*np.array([frame["camera"][:2] for frame in frames]).T, "k", label="camera")
    axes.legend()
    return figure


def consistency_figure(main_runs: MainRuns, levels: Sequence[str]) -> Any:
    figure, panels = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
    for axes, key, ideal in zip(panels, CONSISTENCY, (0, 3, 0.9545), strict=True):
        for place, method in enumerate(METHODS):
            values = np.array([column(main_runs[level, method], key) for level in levels])
            places = np.arange(len(levels)) + 0.2 * place - 0.3
            axes.bar(places, values.mean(1), 0.2, yerr=values.std(1, ddof=1), label=method)
        axes.axhline(ideal, color="k", linestyle="--")
        axes.set(title=key, xticks=range(len(levels)), xticklabels=levels)
    panels[0].legend()
    return figure


def ellipse_area(run: Run, anchor: Json) -> float:
    """Of the 95% ellipse in x and y, in cm^2, for the confirmed landmark nearest to the anchor."""
    nearest = min(
        (each for each in run.final_landmarks if each["confirmed"]),
        key=lambda each: float(np.linalg.norm(np.subtract(each["position"], anchor["position"]))),
    )
    covariance = np.reshape(nearest["covariance"], (3, 3))[:2, :2]
    return float(1e4 * np.pi * CHI2_2_95 * np.sqrt(np.linalg.det(covariance)))


def landmark_figure(runs: dict[str, Run], truth: Json) -> Any:
    layout = [METHODS, [gate for gate in GATES for _ in FUSIONS]]
    figure, panels = plt.subplot_mosaic(layout, figsize=(13, 7), layout="constrained")
    for method, run in runs.items():
        plot_anchors(panels[method], truth)
        points = np.array([each["position"] for each in run.final_landmarks if each["confirmed"]])
        panels[method].plot(points[:, 0], points[:, 1], "k+", label="confirmed")
        panels[method].set_title(method)
    panels[METHODS[0]].legend()
    for gate, anchor in product(GATES, truth["objects"]):
        areas = [ellipse_area(runs[f"{gate}-{fusion}"], anchor) for fusion in FUSIONS]
        panels[gate].plot(FUSIONS, areas, "o-")
        panels[gate].set(title=gate, ylabel="area of each object's 95% ellipse, cm²")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", type=Path, help=GENERATOR_HELP)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the results")
    args = parser.parse_args()
    generator = load_generator(args.generator)
    targets = ["--target", "sigmaslam", "bench_objects_depth"]
    subprocess.run(["cmake", "--build", str(BUILD), *targets], check=True)
    args.out.mkdir(parents=True, exist_ok=True)

    main_runs = {
        (level, method): level_runs(generator, level, MAIN_SEEDS, "--method", method)
        for level, method in product(generator.LEVELS, METHODS)
    }
    text = "".join(
        f"## {title}\n\n{body}\n" for title, body in tables(generator, main_runs).items()
    )
    note = "Mean ± sample SD. `ms_a_frame` is the whole program's CPU time, JSON included.\n\n"
    (args.out / "tables.md").write_text(note + text, encoding="utf-8")

    frames, truth = generator.simulate(generator.LEVELS["moderate"], MAIN_SEEDS[0])
    scene_figure(frames, truth).savefig(args.out / "figure2.png")
    consistency_figure(main_runs, list(generator.LEVELS)).savefig(args.out / "figure3.png")
    first_runs = {method: main_runs["moderate", method][0] for method in METHODS}
    landmark_figure(first_runs, truth).savefig(args.out / "figure4.png")
    print(f"Wrote tables.md and three figures to {args.out}")


if __name__ == "__main__":
    main()
