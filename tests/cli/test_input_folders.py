"""Folders of each layout: clean, as users save them, and damaged."""

import json
import shutil

import numpy as np
import pytest
import recordings as rec
from recordings import PERIOD, START, dump, edit_lines, position, put


@pytest.fixture
def euroc(tmp_path):
    return rec.euroc(tmp_path / "euroc")


def depths(result):
    return [np.frombuffer(bytes.fromhex(f["views"][0]["depth"]), "f4")[0] for f in result.frames]


def test_euroc_streams_in_order_with_or_without_mav0(euroc):
    (euroc / "mav0/state_groundtruth_estimate0/data.csv").mkdir(parents=True)  # unreadable
    result = dump(euroc, mode="pixels")
    assert (len(result.frames), len(result.samples), result.skips) == (12, 120, {})
    order = [(item.get("imu") or item["frame"], "frame" in item) for item in result.items]
    assert order == sorted(order)
    assert result.samples[3] == {
        "imu": START + 15_000_000,
        "values": [0.03, 0.2, -0.3, 0.4, 0.5, 9.8],
    }
    assert result.frames[0]["views"][1]["grey"] == rec.picture(START + 1).tobytes().hex()
    assert position(result.rig["cameras"][1]["pose"]) == pytest.approx([0.1, 0, 0])
    assert dump(euroc / "mav0", mode="pixels").lines == result.lines


def test_sensors_can_be_left_out(tmp_path):
    folder = rec.euroc(tmp_path, cameras=3)
    assert len(dump(folder).rig["cameras"]) == 3
    result = dump(folder, "input.cameras=cam0, cam2", "input.imu=none")
    assert [camera["name"] for camera in result.rig["cameras"]] == ["cam0", "cam2"]
    assert result.rig["imu"] is None and not result.samples
    assert "cam0, cam1, cam2" in dump(folder, "input.cameras=left", status=2).error


def test_cameras_are_matched_by_stamp(euroc):
    clean = dump(euroc).frames
    edit_lines(euroc / "mav0/cam0/data.csv", lambda lines: lines.pop(4))
    edit_lines(euroc / "mav0/cam1/data.csv", lambda lines: lines.pop(5))
    result = dump(euroc)
    assert result.frames == clean[:3] + clean[5:]
    assert result.skips == {"frames": 1, "images": 1}


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "comments": lambda text: text.replace("\n", "  # a, b; c\n# d\n"),
    "no final newline": str.rstrip,
}
TABLES_SAVED_AS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "spaces": lambda text: text.replace(",", " , "),
    "plain header": lambda text: text.lstrip("#"),
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"').removesuffix('"'),
}


@pytest.mark.parametrize("form", [*SAVED_AS, *TABLES_SAVED_AS, "opencv", "upper case"])
def test_files_as_users_save_them(euroc, form):
    clean = dump(euroc).lines
    for file in [file for file in euroc.rglob("*") if file.is_file()]:
        change = SAVED_AS.get(form) or (file.suffix == ".csv" and TABLES_SAVED_AS.get(form))
        if form == "upper case":
            file.rename(file.with_suffix(file.suffix.upper()))
        elif form == "opencv" and file.suffix == ".yaml":
            file.write_text("%YAML:1.0\n" + file.read_text().replace("\n  ", "\n\t"))
        elif change and file.suffix != ".png":
            file.write_bytes(change(file.read_text()).encode())
    assert dump(euroc.rename(euroc.with_name("my Räume 室"))).lines == clean


def test_a_header_may_put_acceleration_first(euroc):
    clean = dump(euroc).lines
    table = euroc / "mav0/imu0/data.csv"
    rows = [row.split(",") for row in table.read_text().splitlines()]
    table.write_text("\n".join(",".join(row[:1] + row[4:] + row[1:4]) for row in rows))
    assert dump(euroc).lines == clean


def set_field(row, column, value):
    def change(lines):
        fields = lines[row].split(",")
        fields[column] = str(value)
        lines[row] = ",".join(fields)

    return change


@pytest.mark.parametrize("row", [1, 40, 120])
@pytest.mark.parametrize(("column", "value"), [(2, "nan"), (6, "1e30"), (0, 5), (0, 2 * START)])
def test_one_bad_sample_is_skipped(euroc, row, column, value):
    expected = dump(euroc).samples
    del expected[row - 1]
    edit_lines(euroc / "mav0/imu0/data.csv", set_field(row, column, value))
    result = dump(euroc)
    assert (result.samples, result.skips) == (expected, {"imu_samples": 1})
    assert f"data.csv, line {row + 1}:" in result.error


def test_a_clock_that_jumps_back_ends_the_stream_there(euroc):
    clean = dump(euroc).items
    edit_lines(
        euroc / "mav0/imu0/data.csv", lambda lines: lines.__setitem__(slice(61, None), lines[1:])
    )
    result = dump(euroc, status=2)
    assert "imu0/data.csv, line 62: its time runs backwards, by 0.295 s" in result.error
    assert result.items == clean[:66]


def test_a_bad_image_costs_one_frame(euroc):
    images = sorted(euroc.glob("mav0/cam1/data/*"))
    images[1].write_bytes(images[1].read_bytes()[:-100])
    images[3].unlink()
    put(images[5], rec.picture(0, (16, 12)))
    edit_lines(euroc / "mav0/cam0/data.csv", set_field(8, 0, "oops"))
    result = dump(euroc)
    assert (len(result.frames), result.skips["frames"]) == (8, 4)
    assert f"{images[1]}: bad PNG" in result.error


def test_a_camera_that_stops_or_has_another_clock_is_an_error(tmp_path):
    folder = rec.euroc(tmp_path, frames=60)
    table = folder / "mav0/cam1/data.csv"
    edit_lines(table, lambda lines: lines.__delitem__(slice(6, None)))
    result = dump(folder, status=2)
    assert len(result.frames) == 5 and "cam1/data.csv: it ends at" in result.error
    table.write_text(f"{START + 1000 * PERIOD},a.png\n")
    assert "one clock" in dump(folder, status=2).error


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "cam1/sensor.yaml",
            "intrinsics",
            "i",
            "cam1/sensor.yaml: the field intrinsics is missing",
        ),
        ("cam0/sensor.yaml", "T_BS", "T", "the field T_BS is missing"),
        ("cam0/sensor.yaml", "[[1,", "[[1.1,", "T_BS cannot be used: it is not rigid"),
        ("cam0/sensor.yaml", "[[1,", "[[-1,", "it mirrors"),
        ("cam1/sensor.yaml", "0.1]", "100]", "must be in metres"),
        ("cam0/sensor.yaml", "[32, 24]", "[32, 99999]", "resolution[1] must be a whole number"),
        ("imu0/sensor.yaml", "gyroscope_random", "g", "gyroscope_random_walk is missing"),
        ("imu0/data.csv", ",9.8", "", "line 2: "),
    ],
)
def test_a_fault_is_named(euroc, file, old, new, message):
    file = euroc / "mav0" / file
    file.write_text(file.read_text().replace(old, new))
    assert message in dump(euroc, status=2).error


def test_what_is_no_recording(tmp_path):
    assert "no such file or folder" in dump(tmp_path / "absent", status=2).error
    assert "is no recording" in dump(tmp_path, status=2).error


def test_calib_overrides_and_the_body_stays(euroc, tmp_path):
    imu = euroc / "mav0/imu0/sensor.yaml"
    imu.write_text(imu.read_text().replace(rec.matrix(0), rec.matrix(2)))
    rig = dump(euroc, f"calib={rec.camchain(tmp_path)}").rig
    assert position(rig["imu"]) == pytest.approx([2, 0, 0])
    assert position(rig["cameras"][1]["pose"]) == pytest.approx([2.1, 0, 0])


def test_tum_vi_has_16_bits_and_kalibr_files(euroc):
    clean = dump(euroc)
    for file in euroc.glob("mav0/*/sensor.yaml"):
        file.unlink()
    assert "--calib" in dump(euroc, status=2).error
    rec.camchain(euroc / "dso")

    def widen(factor):
        for file in euroc.glob("mav0/cam?/data/*"):
            pixels = rec.picture(int(file.stem) + int(file.parents[1].name[3]))
            put(file, np.round(pixels * factor).astype(np.uint16))

    widen(257.0)
    assert dump(euroc).lines == clean.lines
    widen(1023 / 255)
    assert "input.image_bits" in dump(euroc).rig["warnings"][0]
    assert dump(euroc, "input.image_bits=10").lines == clean.lines


def test_depth_is_paired_by_nearest_stamp_within_20_ms(tmp_path):
    colour = [1.000, 1.033, 1.066, 1.100, 1.133, 1.200]
    depth = [0.950, 0.985, 1.004, 1.052, 1.121, 1.150, 1.179]
    result = dump(rec.tum(tmp_path, colour, depth), mode="pixels")
    assert [frame["frame"] // 10**6 for frame in result.frames] == [1000, 1066, 1133]
    assert depths(result) == pytest.approx([3, 4, 5])
    assert result.skips["frames"] == 3
    assert depths(dump(tmp_path, "input.depth_scale=1000", mode="pixels"))[0] == pytest.approx(15)


def test_tum_needs_a_calibration(tmp_path):
    folder = rec.tum(tmp_path / "tum")
    clean = dump(folder).lines
    moved = shutil.move(folder / "camera_info.yaml", tmp_path)
    assert "--calib FILE" in dump(folder, status=2).error
    assert dump(folder, f"calib={moved}").lines == clean


def test_detections(tmp_path):
    folder = rec.tum(tmp_path)
    file = folder / "detections.json"
    entries = json.loads(file.read_text())

    def run(status=0):
        file.write_text(json.dumps(entries))
        return dump(folder, f"detections={file}", status=status)

    entries[0]["file_name"] = "C:\\rgb\\1.000000.JPG"
    entries[1]["file_name"] = "1100000000.png"
    entries[2]["detections"].append({"category_id": 0, "bbox": [1, 2, float("nan"), 4]})
    result = run()
    assert [frame["boxes"] for frame in result.frames] == [[[1, 2, 20, 22, "chair", 0.5]]] * 3
    assert result.skips == {"boxes": 1}
    for entry in entries:
        entry["file_name"] = "other.png"
    assert "matches no frame" in run(status=2).error
    for entry in entries:
        entry["detections"][0]["category_id"] = 80
    assert "--classes" in run(status=2).error
    file.write_text("[" * 100_000)
    assert "limit of 64" in dump(folder, f"detections={file}", status=2).error


@pytest.mark.parametrize(
    ("cameras", "places"), [((0, 1, 2, 3), [0, 0.54]), ((2, 3), [-0.06, 0.48])]
)
def test_kitti_odometry(tmp_path, cameras, places):
    result = dump(rec.kitti_odometry(tmp_path, cameras), mode="pixels")
    assert [position(camera["pose"])[0] for camera in result.rig["cameras"]] == pytest.approx(
        places
    )
    assert [frame["frame"] for frame in result.frames] == [0, 103_622_400, 207_200_000]
    assert result.frames[2]["views"][1]["grey"] == rec.picture(10 * cameras[1] + 2).tobytes().hex()


@pytest.mark.parametrize("rectified", [False, True])
def test_kitti_raw(tmp_path, rectified):
    drive = rec.kitti_raw(tmp_path / "drive", rectified)
    for file in drive.glob("calib_*"):
        shutil.move(file, tmp_path)
    result = dump(drive)
    right = result.rig["cameras"][1]
    assert position(right["pose"]) == pytest.approx([1, -0.54, 0])
    assert (right["pinhole"][2], right["lens"][0]) == ((40, 0) if rectified else (44, -0.1))
    assert result.frames[0]["frame"] == 1_317_042_145_000_000_001 and len(result.frames) == 3
    if rectified:
        assert not result.samples and "too few" in result.rig["warnings"][0]
    else:
        assert [s["values"] for s in result.samples] == [[17, 18, 19, 11, 12, 13]] * 30


def test_damaged_text_gives_a_result_or_a_message(tmp_path):
    random = np.random.default_rng(1)
    for make in rec.euroc, rec.tum, rec.kitti_odometry, rec.kitti_raw:
        folder = make(tmp_path / make.__name__)
        files = [
            f for f in sorted(folder.rglob("*.*")) if f.suffix != ".png" and "000" not in f.name
        ]
        for file in random.choice(files, 20):
            clean = file.read_bytes()
            data = np.frombuffer(clean, np.uint8).copy()
            data[random.integers(len(data), size=3)] = random.choice(list(b"-9e,:[\n\0\xff"), 3)
            file.write_bytes(data.tobytes())
            arguments = [f"detections={file}"] * (file.suffix == ".json")
            stamps = [
                i.get("imu", i.get("frame")) for i in dump(folder, *arguments, status=None).items
            ]
            assert stamps == sorted(stamps)
            file.write_bytes(clean)
