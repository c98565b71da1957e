"""`run` on the start of a real clip, however it is stored and calibrated."""

import json

import bag_writer as bags
import numpy as np
import pytest
from recordings import put

FRAMES = 40
SHIFT = 0.04  # s


def clip(shared, folder, shift=0.0):
    """The camera's stamps are `shift` early, so that t_imu = t_camera + shift."""
    for sensor in "cam0", "cam1", "imu0":
        source, target = shared / "data/euroc_mh01_stereo/mav0" / sensor, folder / "mav0" / sensor
        put(target / "sensor.yaml", (source / "sensor.yaml").read_text())
        rows = bags.read_rows(source / "data.csv")[: FRAMES * 10 + 250]
        if sensor != "imu0":
            (target / "data").symlink_to(source / "data")
            rows = [[str(int(stamp) - round(shift * 1e9)), name] for stamp, name in rows[:FRAMES]]
        put(target / "data.csv", "\n".join(map(",".join, rows)))
    return folder


@pytest.fixture
def trajectory(sigmaslam, tmp_path):
    def run(recording, *calibration):
        files = [word for file in calibration for word in ("--calib", file)]
        sigmaslam("run", recording, "--out", tmp_path / "out", "--no-dense", *files)
        return (tmp_path / "out/trajectory.tum").read_text()

    return run


def test_every_bag_format_gives_the_folders_trajectory(shared, tmp_path, trajectory):
    folder = clip(shared, tmp_path / "clip")
    expected = trajectory(folder)
    assert expected.count("\n") > 0.9 * FRAMES
    sensors = sorted(folder.glob("mav0/*/sensor.yaml"))
    records = {raw: bags.euroc_records(folder, raw) for raw in (False, True)}
    for format in bags.FORMATS:
        bag = bags.write_bag(tmp_path, format, records["-" not in format])
        assert trajectory(bag, *sensors) == expected, format


def with_kalibr_shift(text):
    return text.replace("  camera_model", f"  timeshift_cam_imu: {SHIFT}\n  camera_model")


def with_okvis_delay(text):
    return text.replace("image_delay: 0.0 ", f"image_delay: {-SHIFT} ")


def with_basalt_offset(text):
    return json.dumps({"value0": json.loads(text)["value0"] | {"cam_time_offset_ns": SHIFT * 1e9}})


@pytest.mark.parametrize(
    ("name", "with_shift"),
    [
        ("openvins/euroc_mav/kalibr_imucam_chain.yaml", with_kalibr_shift),
        ("okvis2/euroc.yaml", with_okvis_delay),
        ("basalt/euroc_ds_calib.json", with_basalt_offset),
    ],
)
def test_a_files_time_shift_undoes_a_planted_one(shared, tmp_path, trajectory, name, with_shift):
    file = shared / "data/calibration" / name
    shifted = put(tmp_path / file.name, with_shift(file.read_text()))
    expected = trajectory(clip(shared, tmp_path / "clean"), file)
    actual = trajectory(clip(shared, tmp_path / "shifted", SHIFT), shifted)
    poses = [np.loadtxt(text.splitlines())[:, 1:] for text in (actual, expected)]
    assert poses[0] == pytest.approx(poses[1], abs=1e-3)


def test_a_bags_own_detections_give_objects_without_a_dense_map(shared, tmp_path, trajectory):
    folder = clip(shared, tmp_path / "clip")
    stamps = [int(stamp) for stamp, _ in bags.read_rows(folder / "mav0/cam0/data.csv")]
    box = ([("crate", 0.9)], 376, 300, 120, 120)
    records = bags.euroc_records(folder, False)
    records += [("/boxes", stamp, bags.detections(stamp, box)) for stamp in stamps]
    bag = bags.write_bag(tmp_path, "sqlite3", sorted(records, key=lambda record: record[1]))
    trajectory(bag, *sorted(folder.glob("mav0/*/sensor.yaml")))
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["counts"]["depth_images"] > 0
    assert "objects" in summary["time"]["stages"]
