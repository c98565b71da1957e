#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "geometry/vectors.h"

namespace sigmaslam {

/// Finds the items near a place, in a time that hardly depends on how many lie elsewhere.
template <class Item>
class PointIndex {
 public:
  void insert(Item item, const Vec3& point) { columns_[column_of(point)].push_back({point, item}); }

  /// `point` is where the item was put.
  void erase(Item item, const Vec3& point) {
    const auto column = columns_.find(column_of(point));
    column->second.erase(std::ranges::find(column->second, item, &Entry::item));
    if (column->second.empty()) columns_.erase(column);
  }

  void move(Item item, const Vec3& from, const Vec3& to) {
    if (column_of(from) == column_of(to)) {
      std::ranges::find(columns_.at(column_of(from)), item, &Entry::item)->point = to;
    } else {
      erase(item, from);
      insert(item, to);
    }
  }

  /// In an order that depends only on the calls so far. `visit` must not change the index.
  template <class Visit>
  void for_each_within(const Vec3& centre, double radius, Visit visit) const {
    const Key low = column_of(centre.array() - radius);
    const Key high = column_of(centre.array() + radius);
    for (std::int64_t x = low[0]; x <= high[0]; ++x) {
      for (auto column = columns_.lower_bound({x, low[1]});
           column != columns_.end() && column->first <= Key{x, high[1]}; ++column) {
        for (const Entry& entry : column->second) {
          if ((entry.point - centre).squaredNorm() <= radius * radius) visit(entry.item);
        }
      }
    }
  }

 private:
  using Key = std::array<std::int64_t, 2>;
  static constexpr double kColumnWidth = 2;  // m

  struct Entry {
    Vec3 point;
    Item item;
  };

  static Key column_of(const Vec3& point) {
    return {static_cast<std::int64_t>(std::floor(point.x() / kColumnWidth)),
            static_cast<std::int64_t>(std::floor(point.y() / kColumnWidth))};
  }

  std::map<Key, std::vector<Entry>> columns_;
};

}  // namespace sigmaslam
