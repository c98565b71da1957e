"""The dense map corrects the trajectory."""

from runs import run, simulate


def test_map_factors_lower_the_error_between_blank_walls(sigmaslam, tmp_path):
    room = simulate(sigmaslam, tmp_path / "room", seed=4, rig="rgbd", blank="all", duration=8)
    on = run(sigmaslam, room, tmp_path / "on")
    off = run(sigmaslam, room, tmp_path / "off", "--set", "map.factors=false")
    sparse = run(sigmaslam, room, tmp_path / "sparse", "--no-dense")
    assert off.lines("trajectory.tum") == sparse.lines("trajectory.tum")
    assert on.final_cm < off.final_cm
    assert on.causal_cm < off.causal_cm
    assert on.nees < 1.5 * off.nees
