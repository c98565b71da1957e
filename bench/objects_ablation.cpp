// What each part of the object mapper is worth, on rows of look-alike chairs.
//   bench_objects_ablation [SCENES [FIRST_SEED [SETTING...]]]

#include <fmt/format.h>

#include <map>

#include "io/text.h"
#include "objects_rows.h"

namespace sigmaslam {
namespace {

constexpr double kMatchDistance = 0.3;  // m

const std::vector<std::string> usual_settings{"",
                                              "appearance=off",
                                              "appearance=mixture",
                                              "components=1",
                                              "features=colour",
                                              "features=gradients",
                                              "warm_start=false",
                                              "tracking_prior=true",
                                              "adaptive_birth=true",
                                              "candidates=1",
                                              "candidates=0",
                                              "graph_scorer=true",
                                              "reidentify=false",
                                              "refine=false",
                                              "method=euclidean-independent",
                                              "method=euclidean-correlated",
                                              "method=mahalanobis-independent",
                                              "method=mahalanobis-correlated"};

struct Score {
  double f1 = 0;
  double kept = 0;  // the share of the true objects that end under the id that they first had
  double switches = 0;
  double squared_error = 0;  // m^2

  void operator+=(const Score& other) {
    f1 += other.f1;
    kept += other.kept;
    switches += other.switches;
    squared_error += other.squared_error;
  }
};

/// One mapper on one scene.
class Trial {
 public:
  explicit Trial(const std::string& setting) {
    ObjectOptions options;
    OptionTable table;
    table.add_section("objects", options);
    for (const std::string& one : split_list(setting)) table.set("objects." + one);
    mapper_ = make_mapper(options, Expiry::kTentativeOnly);
  }

  void take(const Rows::Step& step) {
    mapper_->move_anchors(step.corrected);
    const std::vector<Association> associations = mapper_->update(step.frame);
    for (std::size_t i = 0; i < associations.size(); ++i) {
      const std::optional<ObjectId> id = associations[i].id;
      if (id && step.sources[i] >= 0) ids_[step.sources[i]].push_back(*id);
    }
  }

  Score finish(const KeyframePoses& poses, const std::vector<test::BoxWorld::Box>& boxes) {
    mapper_->move_anchors(poses);
    std::vector<MapObject> objects = mapper_->objects();
    std::erase_if(objects, [](const MapObject& object) { return !object.confirmed; });
    Score score;
    double truths = 0;
    double found = 0;
    for (int i = 0; i < std::ssize(boxes); ++i) {
      if (boxes[i].class_name.empty()) continue;
      ++truths;
      const std::vector<ObjectId>& ids = ids_[i];
      for (std::size_t k = 1; k < ids.size(); ++k) score.switches += ids[k] != ids[k - 1] ? 1 : 0;
      const auto error = [&](const MapObject& object) {
        return object.class_name == boxes[i].class_name ? (object.position - boxes[i].centre).norm()
                                                        : HUGE_VAL;
      };
      const auto nearest = std::ranges::min_element(objects, {}, error);
      if (nearest == objects.end() || error(*nearest) > kMatchDistance) continue;
      ++found;
      score.squared_error += error(*nearest) * error(*nearest);
      score.kept += nearest->id == first_id(ids) ? 1 : 0;
    }
    score.f1 = 2 * found / (truths + static_cast<double>(objects.size()));
    score.kept /= truths;
    score.squared_error /= std::max(found, 1.0);
    return score;
  }

 private:
  /// The first that an object was given five times.
  static ObjectId first_id(const std::vector<ObjectId>& ids) {
    std::map<ObjectId, int> counts;
    const auto first = std::ranges::find_if(ids, [&](ObjectId id) { return ++counts[id] == 5; });
    return first == ids.end() ? -1 : *first;
  }

  std::unique_ptr<Mapper> mapper_;
  std::map<int, std::vector<ObjectId>> ids_;  // of each true object, in turn
};

void print_table(const std::vector<std::string>& settings, int scenes, int first_seed) {
  constexpr std::array kLooks{Rows::Looks::kIdentical, Rows::Looks::kShades,
                              Rows::Looks::kEmbeddings};
  std::vector<std::array<Score, kLooks.size()>> sums(settings.size());
  for (std::size_t kind = 0; kind < kLooks.size(); ++kind) {
    for (int seed = first_seed; seed < first_seed + scenes; ++seed) {
      std::vector<Trial> trials(settings.begin(), settings.end());
      Rows rows(kLooks[kind], seed);
      const KeyframePoses poses = rows.play([&](const Rows::Step& step) {
        for (Trial& trial : trials) trial.take(step);
      });
      for (std::size_t i = 0; i < trials.size(); ++i)
        sums[i][kind] += trials[i].finish(poses, rows.boxes());
    }
  }
  fmt::println("| Setting | F1 | Ids kept | Switches | RMSE, mm |\n|---|---|---|---|---|");
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const auto& [a, b, c] = sums[i];
    fmt::println(
        "| {} | {:.3f} / {:.3f} / {:.3f} | {:.2f} / {:.2f} / {:.2f} | {:.1f} / {:.1f} / {:.1f} | "
        "{:.0f} |",
        settings[i].empty() ? "default" : "`" + settings[i] + "`", a.f1 / scenes, b.f1 / scenes,
        c.f1 / scenes, a.kept / scenes, b.kept / scenes, c.kept / scenes, a.switches / scenes,
        b.switches / scenes, c.switches / scenes,
        1000 * std::sqrt((a.squared_error + b.squared_error + c.squared_error) / (3 * scenes)));
  }
}

}  // namespace
}  // namespace sigmaslam

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  sigmaslam::print_table(
      count > 3 ? std::vector(words.begin() + 2, words.end()) : sigmaslam::usual_settings,
      count > 1 ? std::stoi(words[0]) : 20, count > 2 ? std::stoi(words[1]) : 1);
}
