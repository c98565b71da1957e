#include "io/stored.h"
#include "store/map_generated.h"
#include "store/map_index.h"

namespace sigmaslam {
namespace {

static_assert(static_cast<int>(Lens::kOmnidirectional) == static_cast<int>(stored::LensModel::MAX));

class Encoder {
 public:
  explicit Encoder(const StoredMap& map) : map_(map), rows_(1) {
    for (const auto& [id, pose] : map.graph.poses) index_of_.emplace(id, index_of_.size());
  }

  // Each part is made in a statement of its own: arguments have no order, and bytes must.
  std::vector<Blob> rows() && {
    const auto runs = each(map_.runs, &Encoder::run);
    const auto keyframes = each(map_.graph.poses, &Encoder::keyframe);
    const auto edges = each(map_.graph.edges, &Encoder::edge);
    const auto places = each(map_.places, &Encoder::place);
    const auto all_optics = builder_.CreateVector(place_optics_);
    const auto submaps = each(map_.dense.submaps, &Encoder::part);
    const auto objects =
        map_.dense.objects ? part(*map_.dense.objects) : Offset<stored::DensePart>();
    const stored::Vector3 up = to_stored(map_.up);
    rows_[0] = Blob(finished(
        builder_, stored::CreateMap(builder_, &up, map_.graph.knows_gravity, runs, keyframes, edges,
                                    all_optics, places, submaps, objects)));
    return std::move(rows_);
  }

 private:
  template <class Table>
  using Offset = flatbuffers::Offset<Table>;

  template <class Range, class Table, class Item>
  Offset<flatbuffers::Vector<Offset<Table>>> each(const Range& items,
                                                  Offset<Table> (Encoder::*encode)(const Item&)) {
    std::vector<Offset<Table>> tables;
    tables.reserve(items.size());
    for (const Item& item : items) tables.push_back((this->*encode)(item));
    return builder_.CreateVector(tables);
  }

  std::uint64_t row(const Blob& blob) {
    rows_.push_back(blob);
    return rows_.size() - 1;
  }

  Offset<stored::Optics> optics(const Camera& camera) {
    const auto [width, height, fx, fy, cx, cy] = camera.intrinsics();
    const auto coefficients =
        builder_.CreateVector(camera.coefficients().data(), camera.coefficients().size());
    return stored::CreateOptics(builder_, width, height, fx, fy, cx, cy,
                                static_cast<stored::LensModel>(camera.lens()), coefficients);
  }

  Offset<stored::RunCamera> camera(const RigCamera& camera) {
    const auto name = builder_.CreateString(camera.name);
    const stored::Transform pose = to_stored(camera.body_from_camera);
    return stored::CreateRunCamera(builder_, name, optics(camera.model), &pose, camera.has_depth);
  }

  Offset<stored::RunImu> imu(const RigImu& imu) {
    const stored::Transform pose = to_stored(imu.body_from_imu);
    return stored::CreateRunImu(builder_, &pose, imu.noise.gyro, imu.noise.accel,
                                imu.noise.gyro_walk, imu.noise.accel_walk);
  }

  Offset<stored::Run> run(const MapRun& run) {
    const auto cameras = each(run.rig.cameras, &Encoder::camera);
    const auto its_imu = run.rig.imu ? imu(*run.rig.imu) : Offset<stored::RunImu>();
    std::vector<stored::RunFrame> frames;
    frames.reserve(run.frames.size());
    for (const auto& [stamp, keyframe, pose] : run.frames) {
      frames.emplace_back(stamp, index_of_.at(keyframe), to_stored(pose));
    }
    return stored::CreateRun(builder_, run.id, run.first_stamp, run.last_stamp, run.given_poses,
                             cameras, its_imu, run.rig.time_offset,
                             builder_.CreateVectorOfStructs(frames));
  }

  Offset<stored::MapKeyframe> keyframe(const KeyframePoses::value_type& entry) {
    const KeyframeOrigin& origin = map_.origins.at(entry.first);
    const stored::Transform pose = to_stored(entry.second);
    return stored::CreateMapKeyframe(builder_, origin.run, origin.stamp, &pose);
  }

  Offset<stored::MapEdge> edge(const Relation& edge) {
    const stored::Matrix6 covariance = to_stored(edge.covariance);
    return stored::CreateMapEdge(builder_, index_of_.at(edge.parent), index_of_.at(edge.keyframe),
                                 &covariance);
  }

  Offset<stored::PlaceView> view(const Place& place, int camera) {
    std::vector<stored::PlacePoint> points;
    for (const Place::Point& point : place.points) {
      if (point.camera != camera) continue;
      points.emplace_back(point.descriptor, point.pixel.x(), point.pixel.y(), point.inverse_range,
                          point.variance);
    }
    const stored::Transform pose = to_stored(place.body_from_cameras[camera]);
    const std::optional<Blob>& picture = place.pictures[camera];
    return stored::CreatePlaceView(builder_, &pose, picture ? row(*picture) : 0,
                                   builder_.CreateVectorOfStructs(points));
  }

  Offset<stored::MapPlace> place(const Place& place) {
    const auto [lenses, is_new] = optics_of_.emplace(place.lenses, place_optics_.size());
    if (is_new) {
      place_optics_.push_back(
          stored::CreatePlaceOptics(builder_, each(*place.lenses, &Encoder::optics)));
    }
    std::vector<Offset<stored::PlaceView>> views;
    views.reserve(place.pictures.size());
    for (int i = 0; i < std::ssize(place.pictures); ++i) views.push_back(view(place, i));
    return stored::CreateMapPlace(builder_, index_of_.at(place.keyframe), lenses->second,
                                  builder_.CreateVector(views));
  }

  Offset<stored::DensePart> part(const MapPart& part) {
    std::vector<std::uint32_t> indices;
    indices.reserve(part.anchors.size());
    for (const KeyframeId anchor : part.anchors) indices.push_back(index_of_.at(anchor));
    const auto anchors = builder_.CreateVector(indices);
    const auto head = builder_.CreateVector(reinterpret_cast<const std::uint8_t*>(part.head.data()),
                                            part.head.size());
    return stored::CreateDensePart(builder_, anchors, head, row(part.body));
  }

  const StoredMap& map_;
  std::map<KeyframeId, std::uint32_t> index_of_;
  std::map<Lenses, std::uint32_t> optics_of_;
  std::vector<Offset<stored::PlaceOptics>> place_optics_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Blob> rows_;
};

}  // namespace

std::vector<Blob> encode_map(const StoredMap& map) { return Encoder(map).rows(); }

}  // namespace sigmaslam
