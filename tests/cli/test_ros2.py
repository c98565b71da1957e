"""The nodes against rclpy and Fast DDS. tests/ros2 holds the robot's side, and most assertions."""

import json
import shutil
from xml.etree import ElementTree

import pytest
import yaml
from clients import ROOT, client
from runs import simulate

SCENARIOS = ROOT / "tests" / "ros2" / "scenarios.py"
PACKAGE = ROOT / "ros2" / "sigmaslam_ros"


def error_cm(sigmaslam, out, recording):
    score = json.loads(sigmaslam("eval", out / "live.tum", recording, "--json").stdout)
    return 100 * score["ate_rmse_m"]


@pytest.fixture(scope="module")
def rgbd_room(sigmaslam, tmp_path_factory):
    return simulate(sigmaslam, tmp_path_factory.mktemp("room"), duration=3, rig="rgbd")


def test_every_topic_and_service(sigmaslam, tmp_path):
    room = simulate(sigmaslam, tmp_path / "room", duration=4)
    client(SCENARIOS, "room", room, tmp_path)
    assert error_cm(sigmaslam, tmp_path, room) < 3


@pytest.mark.parametrize("scenario", ["behind_odometry", "objects_alone"])
def test_with_another_systems_tf(rgbd_room, tmp_path, scenario):
    client(SCENARIOS, scenario, rgbd_room, tmp_path)


def test_the_real_clip(sigmaslam, shared, tmp_path):
    clip = shared / "data" / "euroc_mh01_stereo"
    client(SCENARIOS, "real_clip", clip, tmp_path)
    assert len((tmp_path / "live.tum").read_text().splitlines()) > 270
    assert error_cm(sigmaslam, tmp_path, clip) < 1.5


def test_a_wrong_option_stops_the_node_at_once():
    launch = "import stand_ins, sys, sigmaslam_ros.slam_node as n; sys.exit(n.main())"
    done = client("-c", launch, "--ros-args", "-p", "cameras:=/a", "-p", "set:=map.vox=1", status=2)
    assert "map.vox" in done.stderr


def test_the_package_installs_as_ament_expects(tmp_path):
    source = shutil.copytree(PACKAGE, tmp_path / "source")
    install = ["install", f"--prefix={tmp_path}", "--single-version-externally-managed"]
    code = f"import os, runpy; os.chdir({str(source)!r}); runpy.run_path('setup.py')"
    client("-c", code, *install, "--record=files.txt")
    share = tmp_path / "share"
    assert (share / "ament_index/resource_index/packages/sigmaslam_ros").exists()
    assert {file.name for file in (tmp_path / "lib/sigmaslam_ros").iterdir()} == {"slam", "objects"}
    assert (
        ElementTree.parse(share / "sigmaslam_ros/launch/slam.launch.xml").find("node") is not None
    )
    view = yaml.safe_load((share / "sigmaslam_ros/rviz/slam.rviz").read_text())
    code = "".join(file.read_text() for file in PACKAGE.rglob("*.py"))
    for display in view["Visualization Manager"]["Displays"]:
        assert f'"~{display["Topic"]["Value"].removeprefix("/sigmaslam")}"' in code
