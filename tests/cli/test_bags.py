"""The containers, against what the independent rosbags package writes and reads."""

import json
import random
import shutil
import sqlite3
import struct
import zlib

import bag_writer as bags
import pytest
import recordings as rec
import zstandard
from bag_writer import FORMATS, data_file, write_bag
from recordings import dump
from rosbags import rosbag1, rosbag2

SIZE = (320, 240)  # large enough for several chunks


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A folder's messages, the calibration's argument, and what the folder gives."""
    folder = rec.euroc(tmp_path_factory.mktemp("clip"), frames=30, size=SIZE)
    for file in folder.glob("mav0/cam?/data/*"):  # noise would not compress
        rec.put(file, rec.picture(int(file.stem), (8, 240)).repeat(40, axis=1))
    return bags.euroc_records(folder), f"calib={rec.camchain(folder, SIZE)}", dump(folder).items


@pytest.mark.parametrize("format", FORMATS)
def test_a_bag_gives_what_its_folder_gives(tmp_path, clip, format):
    records, calib, expected = clip
    bag = write_bag(tmp_path, format, records)
    bag = bag.rename(tmp_path / f"my bäg?#% {bag.name}")
    files = sorted(tmp_path.rglob("*"))
    result = dump(bag, calib)
    assert result.items == expected
    assert result.rig["warnings"] == [] and result.skips == {}
    assert sorted(tmp_path.rglob("*")) == files
    file = data_file(bag)
    assert dump(file.rename(tmp_path / file.name.upper()), calib).items == expected


@pytest.mark.parametrize("format", ["ros1", "sqlite3", "mcap"])
def test_order_in_the_file_does_not_matter(tmp_path, clip, format):
    records, calib, expected = clip
    shuffled = random.Random(1).sample(records, len(records))
    assert dump(write_bag(tmp_path / "a", format, shuffled), calib).items == expected
    # As a converter may: one topic after another, logged at the time of writing.
    by_topic = [(r[0], 10**9 + i, r[2]) for i, r in enumerate(sorted(records, key=lambda r: r[0]))]
    by_topic[3], by_topic[4] = [(*by_topic[i][:2], by_topic[7 - i][2]) for i in (3, 4)]
    assert dump(write_bag(tmp_path / "b", format, by_topic), calib).items == expected


@pytest.mark.parametrize("format", ["ros1", "sqlite3", "mcap"])
def test_split_over_files_without_metadata(tmp_path, clip, format):
    records, calib, expected = clip
    (tmp_path / "split").mkdir()
    for i in range(12):
        file = data_file(write_bag(tmp_path / str(i), format, records[30 * i : 30 * i + 30]))
        file.rename(tmp_path / f"split/part_{i}{file.suffix}")
    (tmp_path / f"split/part_12{file.suffix}").touch()
    result = dump(tmp_path / "split", calib)
    assert result.items == expected and "part_12" in result.rig["warnings"][0]


def test_big_endian_cdr(tmp_path, clip):
    records, calib, expected = clip
    assert dump(write_bag(tmp_path, "mcap", records, little_endian=False), calib).items == expected


@pytest.mark.parametrize("format", [f for f in FORMATS if f != "sqlite3-message"])
def test_a_cut_off_bag_is_read_as_far_as_it_goes(tmp_path, clip, format):
    records, calib, expected = clip
    file = data_file(write_bag(tmp_path, format, records))
    whole = file.read_bytes()
    frames = [item for item in expected if "frame" in item]
    samples = [item for item in expected if "imu" in item]
    for share in 0.45, 0.6, 0.77, 0.9:
        file.write_bytes(whole[: int(share * len(whole))])
        result = dump(file, calib)
        assert result.frames == frames[: len(result.frames)]
        assert result.samples == samples[: len(result.samples)]
        assert len(result.frames) >= (share - (0.3 if "-" in format else 0.07)) * len(frames)
        assert "cut off" in result.rig["warnings"][0]


def test_ros1_bag_as_a_killed_recorder_leaves_it(tmp_path, clip):
    """No index position, and a last chunk whose sizes are still zero."""
    records, calib, expected = clip
    data = bytearray(write_bag(tmp_path, "ros1", records).read_bytes())
    at = data.index(b"index_pos=") + 10
    data[at : at + 8] = bytes(8)
    at = data.rindex(b"size=") + 5
    size = struct.unpack_from("<I", data, at)[0]
    data[at : at + 8] = bytes(8)
    (tmp_path / "a.bag.active").write_bytes(data[: at + 8 + size] + bytes(500))
    assert dump(tmp_path / "a.bag.active", calib).items == expected


def test_sqlite_messages_that_are_still_in_the_log(tmp_path, clip):
    records, calib, expected = clip
    database = sqlite3.connect(data_file(write_bag(tmp_path, "sqlite3", records)))
    rows = database.execute("SELECT * FROM messages WHERE id > 300").fetchall()
    database.executescript("DELETE FROM messages WHERE id > 300; PRAGMA journal_mode=WAL")
    with database:
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
    shutil.copytree(tmp_path / "sqlite3", tmp_path / "crashed")
    database.close()
    assert dump(tmp_path / "crashed", calib).items == expected


def test_a_corrupt_chunk_ends_the_stream_there(tmp_path, clip):
    records, calib, expected = clip
    bag = write_bag(tmp_path, "ros1-bz2", records)
    data = bytearray(bag.read_bytes())
    data[data.rindex(b"BZh9") + 200] ^= 0xFF
    bag.write_bytes(data)
    result = dump(bag, calib, status=2)
    assert "corrupt" in result.error and str(bag) in result.error
    assert len(result.frames) > 20 and result.items == expected[: len(result.items)]


def mcap_with_chunk(claimed_size, packed):
    chunk = struct.pack("<QQQII4sQ", 0, 0, claimed_size, 0, 4, b"zstd", len(packed)) + packed
    return b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, len(chunk)) + chunk


@pytest.mark.parametrize(
    ("claimed_size", "message"),
    [(1 << 40, "the limit is 536870912"), (1000, "decompresses to more than 1000 bytes")],
)
def test_a_bomb_is_refused_in_little_memory(tmp_path, claimed_size, message):
    packed = zstandard.compress(bytes(1 << 24)) * 100
    (tmp_path / "a.mcap").write_bytes(mcap_with_chunk(claimed_size, packed))
    assert message in dump(tmp_path / "a.mcap", status=2, megabytes=400).error


def test_a_huge_image_is_refused_in_little_memory(tmp_path):
    message = bags.image(1, rec.picture(0))
    message[1].update(width=60000, height=60000)
    bag = write_bag(tmp_path, "mcap", [("/image", 1, message)])
    assert "the limits are 16384 a side" in dump(bag, status=2, megabytes=400).error


@pytest.mark.parametrize("format", ["ros1", "ros1-lz4", "sqlite3", "mcap", "mcap-storage"])
def test_damaged_bags_give_a_result_or_a_message(tmp_path, format):
    records = bags.euroc_records(rec.euroc(tmp_path / "folder", frames=2))
    file = data_file(write_bag(tmp_path, format, records))
    calib, clean, chance = (
        f"calib={rec.camchain(tmp_path)}",
        file.read_bytes(),
        random.Random(format),
    )
    for _ in range(25):
        data = bytearray(clean)
        for _ in range(chance.choice([1, 5, 50])):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x7F, 0xFF])
        file.write_bytes(data[: chance.choice([len(data), chance.randrange(len(data))])])
        stamps = [i.get("imu", i.get("frame")) for i in dump(file, calib, status=None).items]
        assert stamps == sorted(stamps)


def summary(messages):
    """From (topic, log time, data) in order of time."""
    topics = {}
    for topic, time, data in messages:
        times, hash = topics.get(topic, ([], 0))
        times.append(time)
        topics[topic] = times, zlib.crc32(data, hash)
    return topics


def our_summary(path):
    lines = dump(path, mode="messages").lines
    assert all(line["count"] == len(line["times"]) for line in lines)
    return {line["topic"]: (line["times"], line["hash"]) for line in lines if line["count"]}


def reference_messages(path):
    try:
        with (rosbag1 if path.is_file() else rosbag2).Reader(path) as reader:
            return [(c.topic, time, data) for c, time, data in reader.messages()]
    except AssertionError:  # rosbags cannot parse two of the bags' message definitions
        return sqlite3.connect(f"{data_file(path).as_uri()}?immutable=1", uri=True).execute(
            "SELECT name, timestamp, data FROM messages JOIN topics ON topic_id = topics.id "
            "ORDER BY timestamp"
        )


def sqlite_bag(folder, page_size, sizes):
    """A file with a message of each size, and those messages. Its data look like leaves."""
    file = data_file(write_bag(folder, "sqlite3", [("/imu", 0, bags.imu(0, [0] * 3, [0] * 3))]))
    chance = random.Random(page_size)
    rows = [(10**18 + i, (b"\r" * 8 + chance.randbytes(n))[:n]) for i, n in enumerate(sizes)]
    database = sqlite3.connect(file)
    database.executescript(f"DELETE FROM messages; PRAGMA page_size={page_size}; VACUUM")
    with database:
        database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
    database.close()
    return file, [("/imu", *row) for row in rows]


@pytest.mark.parametrize("page_size", [512, 4096, 65536])
def test_a_sqlite_bag_that_lost_the_inner_pages_of_its_table(tmp_path, page_size):
    # The sizes straddle those at which a row spills into one overflow page, and into two.
    sizes = [n * page_size + i for n in (1, 2) for i in range(-60, 10)]
    sizes += [70000 if i % 500 == 0 else i % 900 for i in range(12000)]
    file, messages = sqlite_bag(tmp_path, page_size, sizes)
    whole = file.read_bytes()
    for cut in *(len(whole) * n // 7 for n in (1, 3, 5, 6)), len(whole) - 1:
        file.write_bytes(whole[:cut])
        found = our_summary(file)
        kept = [messages[time - 10**18] for time in found["/imu"][0]]
        assert found == summary(kept)
        # The first message that is missing lies at the cut.
        read = set(kept)
        lost = next((m[2] for m in messages if m not in read and len(m[2]) > 30), None)
        assert lost is None or whole.index(lost[8:24]) > cut - 4 * page_size - 70000


def test_a_cyclic_overflow_chain_costs_one_message(tmp_path):
    file, messages = sqlite_bag(tmp_path, 4096, [20000] * 20)
    data = bytearray(file.read_bytes())
    page = data.index(messages[3][2][10000:10016]) // 4096
    struct.pack_into(">I", data, page * 4096, page + 1)
    struct.pack_into(">I", data, 28, len(data) // 4096 + 1)  # a page more than it has
    file.write_bytes(data)
    assert our_summary(file) == summary(messages[:3] + messages[4:])


def test_real_bags_agree_with_rosbags(shared):
    paths = sorted(shared.glob("data/bags/ros[12]/*"))
    assert len(paths) > 15
    for path in paths:
        theirs = summary(reference_messages(path))
        assert our_summary(path) == theirs, path
        result = dump(path, status=None)
        assert result.frames or all(topic in result.error for topic in theirs), path


def test_mcap_conformance_files(shared):
    paths = sorted(shared.glob("data/bags/mcap_conformance/*/*.mcap"))
    assert len(paths) > 50
    for path in paths:
        records = json.loads(path.with_suffix(".json").read_text())["records"]
        messages = [dict(record["fields"]) for record in records if record["type"] == "Message"]
        rows = [("example", int(m["log_time"]), bytes(map(int, m["data"]))) for m in messages]
        assert our_summary(path) == summary(sorted(rows, key=lambda row: row[1])), path


def test_real_compressed_images_agree_with_the_raw_ones(shared, tmp_path):
    def first_view(bag, camera, size, *others):
        calib = rec.camchain(tmp_path, size, [camera])
        return dump(bag, f"calib={calib}", *others, mode="pixels").frames[0]["views"][0]

    ros1 = shared / "data/bags/ros1"
    arguments = "/spot/camera/hand_color/image", (640, 480), "input.depth=none"
    raw = bytes.fromhex(first_view(ros1 / "cras_raw.bag", *arguments)["colour"])
    jpeg = bytes.fromhex(first_view(ros1 / "cras_compressed.bag", *arguments)["colour"])
    for channel in range(3):
        assert sum(jpeg[channel::3]) == pytest.approx(sum(raw[channel::3]), rel=0.01)
    arguments = "/spot/depth/frontleft/image", (424, 240)
    views = [first_view(bag, *arguments) for bag in ros1.glob("cras_*.bag")]
    assert views[0] == views[1] == views[2]
