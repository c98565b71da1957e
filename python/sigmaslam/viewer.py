"""Shows a run in Rerun as it goes, or saves it as an .rrd file. It needs the package rerun-sdk."""

import argparse
import sys
from pathlib import Path

import numpy as np
import rerun as rr
import rerun.blueprint as rrb

import sigmaslam

DEPTH_PERIOD = 1.0  # s of the recording
MAP_PERIOD = 5.0
MESH_RESOLUTION = 0.06  # m, until the run ends
SIGMAS = 3  # of an object's position ellipsoid
PATH_COLOUR = (255, 157, 46)
LOOP_COLOUR = (220, 53, 69)
OBJECT_COLOUR = (77, 227, 255)


def layout() -> rrb.Blueprint:
    pictures = [rrb.Spatial2DView(origin="world/body/camera0", name="tracks")]
    pictures += [rrb.Spatial2DView(origin=name, name=name) for name in ("depth", "sigma")]
    side = rrb.Vertical(*pictures, rrb.TimeSeriesView(origin="uncertainty", name="sigma, m"))
    scene = rrb.Spatial3DView(origin="world", name="map")
    return rrb.Blueprint(rrb.Horizontal(scene, side, column_shares=[2, 1]), collapse_panels=True)


def transform(pose: sigmaslam.Pose) -> rr.Transform3D:
    return rr.Transform3D(translation=pose.position, quaternion=pose.orientation)


class Viewer:
    """Logs to a Rerun stream. Call show() after each frame of a Slam, and finish() at its end."""

    def __init__(self, stream: rr.RecordingStream, rig: sigmaslam.Rig, config: sigmaslam.Config):
        self.stream = stream
        self.depth: sigmaslam.DepthEstimator | None
        try:
            self.depth = sigmaslam.DepthEstimator(rig, config)
        except sigmaslam.InputError:
            self.depth = None  # one camera alone
        self.shown_at: dict[float, int] = {}
        stream.send_blueprint(layout())
        stream.log("world", rr.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
        for number, camera in enumerate(rig.cameras):
            lens = camera.intrinsics
            pinhole = rr.Pinhole(
                resolution=[lens.width, lens.height],
                focal_length=[lens.fx, lens.fy],
                principal_point=[lens.cx, lens.cy],
                image_plane_distance=0.3,
            )
            place = transform(camera.body_from_camera)
            stream.log(f"world/body/camera{number}", place, pinhole, static=True)

    def show(
        self, slam: sigmaslam.Slam, frame: sigmaslam.Frame, estimate: sigmaslam.Estimate
    ) -> None:
        self.stream.set_time("time", timestamp=np.datetime64(frame.stamp, "ns"))
        if estimate.has_pose:
            self.stream.log("world/body", transform(estimate.world_from_body))
            sigma = np.sqrt(np.trace(estimate.covariance[:3, :3]))
            self.stream.log("uncertainty", rr.Scalars(sigma))
        if tracks := slam.tracks():
            self._keyframe(frame, tracks)
            self._path(slam.trajectory())
            ends = [[loop.first, loop.second] for loop in slam.loops()]
            self.stream.log("world/loops", rr.LineStrips3D(ends, colors=LOOP_COLOUR))
            self._objects(slam.objects())
        if self.depth and self._is_due(DEPTH_PERIOD, frame.stamp):
            image = self.depth.estimate(frame)
            self.stream.log("depth", rr.DepthImage(image.depth, meter=1))
            known_sigma = np.where(image.depth > 0, image.sigma, 0)
            self.stream.log("sigma", rr.DepthImage(known_sigma, meter=1, depth_range=[0, 0.2]))
        if slam.has_dense_map and self._is_due(MAP_PERIOD, frame.stamp):
            self._mesh(slam.map().mesh(MESH_RESOLUTION))

    def finish(self, result: sigmaslam.Result) -> None:
        self._path(result.trajectory)
        self._mesh(result.mesh)
        self._objects(result.objects)
        self.stream.flush()

    def _is_due(self, period: float, stamp: int) -> bool:
        due = period not in self.shown_at or stamp - self.shown_at[period] >= period * 1e9
        if due:
            self.shown_at[period] = stamp
        return due

    def _keyframe(self, frame: sigmaslam.Frame, tracks: list[sigmaslam.Track]) -> None:
        for number, image in enumerate(frame.images):
            own = [track for track in tracks if track.camera == number]
            # Rerun puts pixel (0, 0) at the corner, and gives each class a colour of its own.
            points = rr.Points2D(
                [track.pixel + 0.5 for track in own],
                class_ids=[track.id % 65536 for track in own],
                radii=2,
            )
            self.stream.log(f"world/body/camera{number}/image", rr.Image(image).compress(80))
            self.stream.log(f"world/body/camera{number}/tracks", points)

    def _path(self, trajectory: sigmaslam.Trajectory) -> None:
        points = trajectory.positions[:: len(trajectory) // 2000 + 1]
        self.stream.log("world/path", rr.LineStrips3D([points], colors=PATH_COLOUR))

    def _mesh(self, mesh: sigmaslam.Mesh) -> None:
        if len(mesh.triangles) > 0:
            surface = rr.Mesh3D(
                vertex_positions=mesh.vertices,
                triangle_indices=mesh.triangles,
                vertex_colors=mesh.colours,
                face_rendering="Front",
            )
            self.stream.log("world/mesh", surface)

    def _objects(self, objects: list[sigmaslam.Object]) -> None:
        centres = [item.position for item in objects]
        shapes = rr.Ellipsoids3D(
            centers=centres,
            half_sizes=[item.size / 2 for item in objects],
            quaternions=[item.pose.orientation for item in objects],
            labels=[item.class_name for item in objects],
            colors=OBJECT_COLOUR,
        )
        self.stream.log("world/objects/shape", shapes)
        spreads = [item.uncertainty for item in objects]
        doubts = rr.Ellipsoids3D(
            centers=centres,
            half_sizes=[SIGMAS * spread.sigmas for spread in spreads],
            quaternions=[spread.pose.orientation for spread in spreads],
            colors=LOOP_COLOUR,
        )
        self.stream.log("world/objects/uncertainty", doubts)


def view(arguments: argparse.Namespace) -> None:
    settings = dict(setting.partition("=")[::2] for setting in arguments.set)
    config = sigmaslam.Config(settings, file=arguments.config, map=arguments.map)
    recording = sigmaslam.Recording(
        arguments.recording,
        calibration=arguments.calib,
        detections=arguments.detections,
        classes=arguments.classes,
        config=config,
    )
    slam = sigmaslam.Slam(recording.rig, config)
    stream = rr.RecordingStream("sigmaslam")
    if arguments.save:
        stream.save(arguments.save)
    else:
        stream.spawn()
    viewer = Viewer(stream, recording.rig, config)
    for samples, frame in recording:
        for sample in samples:
            slam.add(sample)
        viewer.show(slam, frame, slam.add(frame))
    viewer.finish(slam.finish())


def main() -> int:
    parser = argparse.ArgumentParser(prog="sigmaslam.viewer", description=__doc__)
    parser.add_argument("recording", type=Path, help="a recording's folder, or a bag")
    parser.add_argument("--save", type=Path, help="write this .rrd file, and open no window")
    parser.add_argument("--calib", type=Path, action="append", default=[])
    for name in ("--detections", "--classes", "--config", "--map"):
        parser.add_argument(name, type=Path, help="as for `sigmaslam run`")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    try:
        view(parser.parse_args())
    except sigmaslam.InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
