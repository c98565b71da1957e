"""Prints the object mapper's mean scores on each level and under each shifted condition."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from objects_runs import GENERATOR_HELP, Json, load_generator, markdown_table, run_mapper

COLUMNS = {
    "f1": ("F1", ".3f"),
    "identity_accuracy": ("Identity accuracy", ".3f"),
    "position_rmse_mm": ("RMSE, mm", ".1f"),
    "mean_nees": ("NEES", ".2f"),
    "coverage_9545": ("Coverage", ".2f"),
    "id_switches": ("Switches", ".1f"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", type=Path, help=GENERATOR_HELP)
    parser.add_argument("--method", default="bpda")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=30)
    args = parser.parse_args()
    generator = load_generator(args.generator)

    shifts: dict[str, Json] = {
        "hopping camera": generator.CAMERAS["hop"],
        "AR coefficient 0.5": {"ar": 0.5},
        "noise 2.5 times the stated": {"noise_scale": 2.5},
        "half the noise white": {"white_share": 0.5},
        "30 Hz": {"rate": 30},
        "20 objects at random": {"objects": 20, "random_layout": True},
        "5 cm view bias": {"view_bias": 0.05},
    }
    moderate = generator.LEVELS["moderate"]
    scenarios = generator.LEVELS | {
        f"moderate, {name}": replace(moderate, **changes) for name, changes in shifts.items()
    }
    rows = []
    for name, scenario in scenarios.items():
        scores = [
            run_mapper(
                generator, *generator.simulate(scenario, seed), "--method", args.method
            ).scores
            for seed in range(args.first_seed, args.first_seed + args.seeds)
        ]
        means = (format(fmean(s[key] for s in scores), form) for key, (_, form) in COLUMNS.items())
        rows.append([name, *means])
    print(markdown_table(["Condition", *(title for title, _ in COLUMNS.values())], rows), end="")


if __name__ == "__main__":
    main()
