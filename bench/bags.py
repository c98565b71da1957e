"""Times our bag reader against rosbags, on an EuRoC folder written into each format.

    python bench/bags.py EUROC_FOLDER [--repeat N] [--formats ros1,mcap]

Both read every message and get the pixels as arrays. Ours is the CPU time of the whole process;
rosbags's leaves out starting Python. Each is the best of three, with the file in the page cache.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "cli"))

import bag_writer
import recordings
from objects_runs import children_seconds
from rosbags import rosbag1, rosbag2

Record = tuple[str, int, tuple[str, dict[str, Any]]]  # topic, log time, (type, fields)


def repeated(records: Sequence[Record], times: int) -> Iterator[Record]:
    span = records[-1][1] - records[0][1] + 5_000_000
    for shift in range(0, times * span, span):
        for topic, logged, (kind, values) in records:
            stamp = values["header"]["stamp"]
            header = bag_writer.header(stamp["sec"] * 10**9 + stamp["nanosec"] + shift, topic)
            yield topic, logged + shift, (kind, values | {"header": header})


def time_rosbags(bag: Path) -> float:
    store = bag_writer.typestore("noetic" if bag.is_file() else "humble")
    deserialise = store.deserialize_ros1 if bag.is_file() else store.deserialize_cdr
    start = time.process_time()
    with (rosbag1 if bag.is_file() else rosbag2).Reader(bag) as reader:
        for connection, _, data in reader.messages():
            deserialise(data, connection.msgtype)
    return time.process_time() - start


def time_ours(bag: Path, calibration: Sequence[str]) -> tuple[float, float]:
    """Seconds and peak megabytes. A child's peak would start from this process's; hence `time`."""
    command = ["/usr/bin/time", "-f", "%M", recordings.DUMP, "count", bag, *calibration]
    before = children_seconds()  # finer than the hundredths that `time` prints
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return children_seconds() - before, int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--formats", default=",".join(bag_writer.FORMATS))
    arguments = parser.parse_args()
    records = bag_writer.euroc_records(arguments.folder)
    sensors = sorted(arguments.folder.glob("mav0/[ci]*/sensor.yaml"))
    print(
        "| Format | MB | rosbags, s | Ours, s | Ratio | Our peak, MB |\n|---|---|---|---|---|---|"
    )
    for format in arguments.formats.split(","):
        folder = Path(tempfile.mkdtemp())
        try:
            bag = bag_writer.write_bag(folder, format, repeated(records, arguments.repeat))
            size = bag_writer.data_file(bag).stat().st_size / 2**20
            theirs = min(time_rosbags(bag) for _ in range(3))
            ours, peak = min(time_ours(bag, [f"calib={s}" for s in sensors]) for _ in range(3))
        finally:
            shutil.rmtree(folder)
        row = f"{size:.0f} | {theirs:.3f} | {ours:.3f} | {theirs / ours:.2f} | {peak:.0f}"
        print(f"| {format} | {row} |", flush=True)


if __name__ == "__main__":
    main()
