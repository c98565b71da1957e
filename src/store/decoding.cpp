#include "graph/paths.h"
#include "io/limits.h"
#include "io/stored.h"
#include "places/glancer.h"
#include "store/map_generated.h"
#include "store/map_index.h"

namespace sigmaslam {
namespace {

Camera camera_of(const stored::Optics& optics) {
  require_sound(optics.model() <= stored::LensModel::MAX, "a lens");
  limits::check_image_size(optics.width(), optics.height());
  const std::vector<double> coefficients(optics.coefficients()->begin(),
                                         optics.coefficients()->end());
  return Camera(
      {optics.width(), optics.height(), optics.fx(), optics.fy(), optics.cx(), optics.cy()},
      static_cast<Lens>(optics.model()), coefficients);
}

Rig rig_of(const stored::Run& run) {
  Rig rig{.time_offset = run.time_offset()};
  require_sound(!run.cameras()->empty() && run.cameras()->size() <= limits::kCameras, "a rig");
  for (const stored::RunCamera* camera : *run.cameras()) {
    rig.cameras.push_back({camera->name()->str(), camera_of(*camera->optics()),
                           from_stored(*camera->body_from_camera()), camera->has_depth()});
  }
  if (const stored::RunImu* imu = run.imu()) {
    rig.imu = {from_stored(*imu->body_from_imu()),
               {imu->gyro_noise(), imu->accel_noise(), imu->gyro_walk(), imu->accel_walk()}};
  }
  return rig;
}

Lenses lenses_of(const stored::PlaceOptics& optics) {
  constexpr int kMostPixels = 160'000;  // the format's: old maps must open if new places shrink
  static_assert(Glancer::kMostPixels <= kMostPixels);
  require_sound(!optics.cameras()->empty() && optics.cameras()->size() <= limits::kCameras,
                "a place's rig");
  std::vector<Camera> lenses;
  for (const stored::Optics* camera : *optics.cameras()) {
    const Camera& lens = lenses.emplace_back(camera_of(*camera));
    require_sound(lens.width() * lens.height() <= kMostPixels, "a place's rig");
  }
  return std::make_shared<const std::vector<Camera>>(std::move(lenses));
}

Place::Point point_of(const stored::PlacePoint& stored, int camera, const Camera& lens) {
  Place::Point point{
      0, camera, {stored.x(), stored.y()}, stored.inverse_range(), stored.variance()};
  std::ranges::copy(*stored.descriptor(), point.descriptor.begin());
  const Vec2 pixel = point.pixel.cast<double>();
  require_sound(lens.contains(pixel) && std::isfinite(point.inverse_range + point.variance) &&
                    point.variance >= 0,
                "a landmark");
  return point;
}

class Decoder {
 public:
  Decoder(const stored::Map& index, const std::function<Blob(std::uint64_t)>& row)
      : index_(index), row_(row) {}

  [[nodiscard]] StoredMap map() const {
    StoredMap map{.up = from_stored(*index_.up())};
    require_sound(std::abs(map.up.norm() - 1) < 1e-6, "the up direction");
    require_sound(!index_.runs()->empty(), "the list of runs");
    for (const stored::Run* stored : *index_.runs()) map.runs.push_back(run(*stored));
    read_graph(map);
    std::vector<Lenses> lenses;
    for (const stored::PlaceOptics* optics : *index_.place_optics()) {
      lenses.push_back(lenses_of(*optics));
    }
    for (const stored::MapPlace* stored : *index_.places()) {
      require_sound(stored->optics() < lenses.size(), "a place");
      map.places.push_back(place(*stored, lenses[stored->optics()]));
    }
    for (const stored::DensePart* submap : *index_.submaps()) {
      map.dense.submaps.push_back(part(*submap));
    }
    if (index_.objects() != nullptr) map.dense.objects = part(*index_.objects());
    return map;
  }

 private:
  [[nodiscard]] KeyframeId id_of(std::uint32_t keyframe) const {
    require_sound(keyframe < index_.keyframes()->size(), "a keyframe's number");
    return KeyframeId{keyframe} - index_.keyframes()->size();
  }

  [[nodiscard]] MapRun run(const stored::Run& stored) const {
    MapRun run{stored.id(), stored.first_stamp(), stored.last_stamp(), stored.given_poses(),
               rig_of(stored)};
    for (const stored::RunFrame* frame : *stored.frames()) {
      run.frames.push_back(
          {frame->stamp(), id_of(frame->keyframe()), from_stored(frame->keyframe_from_body())});
    }
    return run;
  }

  void read_graph(StoredMap& map) const {
    MapGraph& graph = map.graph;
    graph.knows_gravity = index_.knows_gravity();
    for (const stored::MapKeyframe* keyframe : *index_.keyframes()) {
      const KeyframeId id = id_of(graph.poses.size());
      graph.poses[id] = from_stored(*keyframe->map_from_body());
      map.origins[id] = {keyframe->run(), keyframe->stamp()};
    }
    for (const stored::MapEdge* edge : *index_.edges()) {
      require_sound(edge->keyframe() != edge->parent(), "an edge");
      graph.edges.push_back(as_posed(
          {id_of(edge->keyframe()), id_of(edge->parent()), {}, from_stored(*edge->covariance())},
          graph.poses));
    }
    const FitEdges edges{graph.edges};
    const KeyframePoses gauge{{id_of(0), Pose()}};
    require_sound(Paths(edges.relations(), gauge).poses(gauge).size() == graph.poses.size(),
                  "the graph");
  }

  [[nodiscard]] Place place(const stored::MapPlace& stored, const Lenses& lenses) const {
    require_sound(stored.views()->size() == lenses->size(), "a place");
    Place place{id_of(stored.keyframe()), lenses};
    for (const stored::PlaceView* view : *stored.views()) {
      const int camera = static_cast<int>(place.pictures.size());
      const Camera& lens = (*lenses)[camera];
      require_sound(view->picture() != 0 || view->points()->empty(), "a place");
      place.body_from_cameras.push_back(from_stored(*view->body_from_camera()));
      place.pictures.push_back(view->picture() == 0 ? std::nullopt
                                                    : std::optional(row_(view->picture())));
      for (const stored::PlacePoint* stored_point : *view->points()) {
        const Place::Point point = point_of(*stored_point, camera, lens);
        // At the very edge of a lens's field, another processor may round the other way.
        if (lens.unproject(point.pixel.cast<double>())) place.points.push_back(point);
      }
    }
    return place;
  }

  [[nodiscard]] MapPart part(const stored::DensePart& stored) const {
    MapPart part{{}, {stored.head()->begin(), stored.head()->end()}, row_(stored.body())};
    for (const std::uint32_t anchor : *stored.anchors()) part.anchors.push_back(id_of(anchor));
    return part;
  }

  const stored::Map& index_;
  const std::function<Blob(std::uint64_t)>& row_;
};

}  // namespace

StoredMap decode_map(const std::function<Blob(std::uint64_t id)>& row) {
  const std::string bytes = row(0).bytes();
  return Decoder(verified<stored::Map>(bytes, "its index"), row).map();
}

}  // namespace sigmaslam
