"""Maps many recordings on a Dask cluster, and merges the maps.

The workers need the sigmaslam package, and must see the recordings and OUT at the same paths.
"""

import argparse
import sys
from pathlib import Path

from distributed import Client

import sigmaslam


def map_recording(recording: Path, out: Path) -> Path:
    sigmaslam.run(recording, out, config=sigmaslam.Config(threads=1))
    return out / "map.sigmap"


def merge_maps(maps: list[Path], out: Path) -> list[str]:
    return sigmaslam.merge(maps, out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--scheduler", help="its address; without it, this machine is the cluster")
    arguments = parser.parse_args()
    out = arguments.out.resolve()

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(arguments.scheduler) if arguments.scheduler else Client(**local) as client:
        runs = [
            client.submit(map_recording, recording.resolve(), out / f"robot{number}")
            for number, recording in enumerate(arguments.recordings)
        ]
        maps = []
        for recording, run in zip(arguments.recordings, runs, strict=True):
            try:
                maps.append(run.result())
            except sigmaslam.InputError as error:
                print(f"{recording} is left out: {error}", file=sys.stderr)
        try:
            print(*client.submit(merge_maps, maps, out / "merged").result(), sep="\n")
        except sigmaslam.InputError as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
    print(f"merged {len(maps)} maps into {out / 'merged'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
