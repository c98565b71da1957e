"""`sigmaslam objects` and `sigmaslam eval objects`."""

import json
import subprocess
import sys

import pytest

COVARIANCE = [4e-4, 0, 0, 0, 4e-4, 0, 0, 0, 4e-4]


def observation(x, **changes):
    plain = {"position": [x, 0, 1], "covariance": COVARIANCE, "class": "shelf #2", "score": 0.8}
    return plain | changes


def lines_of(count=8):
    frames = [[observation(0.002 * (i % 3)), observation(2)] for i in range(count)]
    return [{"t": i / 10, "camera": [0, -2, 1], "observations": o} for i, o in enumerate(frames)]


@pytest.fixture
def objects(sigmaslam, tmp_path):
    """Gives the states, or None if none were written, and the messages."""

    def run(lines, *arguments, status=0, newline="\n", start=""):
        source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
        out.unlink(missing_ok=True)
        text = newline.join(x if isinstance(x, str) else json.dumps(x) for x in lines)
        source.write_bytes((start + text).encode())
        done = sigmaslam("objects", source, "--out", out, *arguments, status=status)
        states = [json.loads(x) for x in out.read_text().splitlines()] if out.exists() else None
        return states, done.stderr

    return run


@pytest.mark.parametrize("method", ["bpda", "euclidean-independent", "mahalanobis-correlated"])
def test_states_are_causal_and_name_each_observation(objects, method):
    states, _ = objects(lines_of(), "--method", method)
    assert [a["new"] for a in states[0]["associations"]] == [True, True]
    assert all(state["assignments"] == [0, 1] for state in states)
    assert states[-1]["associations"][1]["candidates"][0]["probability"] > 0.99
    assert [(x["class"], x["confirmed"]) for x in states[-1]["landmarks"]] == [
        ("shelf #2", True)
    ] * 2
    assert states[-1]["landmarks"][1]["position"] == pytest.approx([2, 0, 1])
    assert objects(lines_of(5), "--method", method)[0] == states[:5]


def test_a_file_saved_on_windows_gives_the_same_states(objects):
    assert objects([*lines_of(), "", ""], newline="\r\n", start="\ufeff") == objects(lines_of())


def test_the_camera_may_be_unknown(objects):
    states, _ = objects([line | {"camera": None} for line in lines_of()])
    assert [x["confirmed"] for x in states[-1]["landmarks"]] == [True, True]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"position": [None, 0, 1]}, "not finite"),
        ({"position": [1e200, 0, 1]}, "beyond"),
        ({"covariance": [1, 2, 0, 2, 1, 0, 0, 0, 1]}, "not positive definite"),
        ({"covariance": [0] * 9}, "not positive definite"),
        ({"covariance": [1, 0.5, 0, 0, 1, 0, 0, 0, 1]}, "not symmetric"),
        ({"score": 80}, "score"),
    ],
)
def test_an_unusable_observation_is_skipped_and_counted(objects, changes, cause):
    lines = lines_of()
    lines[3]["observations"][0] |= changes
    states, message = objects(lines)
    assert states[3]["assignments"] == [None, 1]
    assert "skipped 1" in message and "line 4" in message and cause in message

    states, message = objects([{"t": 0, "observations": [observation(0, **changes)]}], status=2)
    assert states is None and cause in message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"t": 0.1, "observations": []}, "backward"),
        ({"t": 1.4e18, "observations": []}, "seconds"),
        ({"t": 0.3}, "'observations' is missing"),
        ({"t": 0.3, "observations": [observation(0, position=[1, 2])]}, "3 numbers"),
        ({"t": 0.3, "observations": [observation(0) | {"class": 56}]}, "'class'"),
        ({"t": 0.3, "observations": [observation(float("nan"))]}, "NaN"),
        ({"t": 0.3, "observations": [observation(0)] * 1001}, "at most 1000"),
        ('{"t": 0.3, "observations": [', "JSON"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(objects, line, cause):
    states, message = objects([*lines_of(3), line], status=2)
    assert states is None and "line 4" in message and cause in message


def test_options_apply_and_are_checked(objects):
    states, _ = objects(lines_of(), "--set", "objects.min_observations=7")
    assert [state["landmarks"][0]["confirmed"] for state in states[5:7]] == [False, True]
    assert "euclidean-correlated" in objects(lines_of(), "--method", "best", status=2)[1]
    assert "no frames" in objects([], status=2)[1]


def test_the_graph_scorer_shares_out_a_match_but_leaves_its_sum(objects):
    row = [observation(x) for x in (0, 0.3, 0.6)]
    lines = [{"t": i / 10, "observations": row} for i in range(10)]
    lines.append({"t": 5, "observations": [observation(0.14), observation(0.74)]})

    def shares(setting):
        states, _ = objects(lines, "--set", f"objects.graph_scorer={setting}")
        return {c["id"]: c["probability"] for c in states[-1]["associations"][0]["candidates"]}

    plain, scored = shares("false"), shares("true")
    assert scored[0] > plain[0]  # the neighbour is off by the same 14 cm
    assert sum(scored.values()) == pytest.approx(sum(plain.values()), abs=0.005)


def test_the_input_is_not_overwritten(sigmaslam, tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(json.dumps(lines_of()[0]))
    assert "is the input" in sigmaslam("objects", source, "--out", source, status=2).stderr


def test_the_hardest_level_of_the_benchmark(sigmaslam, shared, tmp_path):
    bench = [sys.executable, shared / "landmarks" / "landmark_bench.py"]
    generate = ["generate", "--level", "difficult", "--seed", "1", "--out", tmp_path]
    subprocess.run([*bench, *generate], check=True)
    sigmaslam("objects", tmp_path / "observations.jsonl", "--out", tmp_path / "states.jsonl")
    scores = json.loads(
        subprocess.check_output([*bench, "score", tmp_path, tmp_path / "states.jsonl"])
    )
    assert scores["f1"] > 0.98 and scores["identity_accuracy"] > 0.98
    assert 1.5 < scores["mean_nees"] < 6
    assert scores["one_to_one_violations"] == 0


def test_eval_matches_by_class_after_aligning_the_trajectories(sigmaslam, tmp_path):
    def write(path, objects):
        path.parent.mkdir(exist_ok=True)
        entries = [
            {"class": name, "position": position, "size": size, "covariance": COVARIANCE}
            for name, position, size in objects
        ]
        path.write_text(json.dumps({"objects": entries}))

    truth = [("chair", [1, 0, 0], [1, 2, 2]), ("tv", [2, 0, 0], [1, 1, 1])]
    found = [("chair", [1.04, 0, 5], [2, 1.3, 2]), ("cup", [2, 0, 5], [1, 1, 1])]
    write(tmp_path / "truth" / "objects.json", truth)
    write(tmp_path / "objects.json", found)
    for name, z in (("groundtruth.txt", 0), ("run.tum", 5)):
        (tmp_path / name).write_text("".join(f"{i} {i} {i * i} {z} 0 0 0 1\n" for i in range(5)))

    command = ("eval", "objects", tmp_path / "objects.json", tmp_path, "--json")
    assert json.loads(sigmaslam(*command).stdout)["f1"] == 0
    scores = json.loads(sigmaslam(*command, "--trajectory", tmp_path / "run.tum").stdout)
    expected = {"f1": 0.5, "position_rmse_m": 0.04, "size_error": 0.1, "nees": 4}
    assert {key: scores[key] for key in expected} == pytest.approx(expected)

    (tmp_path / "objects.json").write_text('{"objects": [{"class": "tv"}]}')
    assert "position" in sigmaslam(*command, status=2).stderr
