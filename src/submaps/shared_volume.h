#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "submaps/page_file.h"
#include "volume/volume.h"

namespace sigmaslam {

/// A volume that is cheap to copy, since copies share their cells until one of them changes. The
/// cells may lie on disk, or not be loaded yet. Copies need no lock between them.
class SharedVolume {
 public:
  explicit SharedVolume(Volume volume);

  /// Calls `load` when the cells are first read, and keeps them on disk.
  explicit SharedVolume(std::function<Volume()> load);

  SharedVolume(const SharedVolume& other) : state_(other.state_) { state_->is_shared = true; }
  SharedVolume(SharedVolume&&) = default;
  SharedVolume& operator=(const SharedVolume& other) { return *this = SharedVolume(other); }
  SharedVolume& operator=(SharedVolume&&) = default;
  ~SharedVolume() = default;

  [[nodiscard]] const Volume& get() const {
    if (!state_->is_loaded.load(std::memory_order_acquire)) load();
    return state_->volume;
  }

  /// The cells, in memory and this copy's alone.
  Volume& edit();

  /// Moves the cells to disk, if there is room there. They can still be read.
  void page_out();

  /// Forgets the pages that reading has brought back from disk.
  void evict() const;

  /// Of the cells that are not on disk.
  [[nodiscard]] std::size_t resident_bytes() const {
    return is_in_memory() ? state_->volume.bytes() : 0;
  }

 private:
  struct State {
    /// Takes a copy: in `file`, or in memory if that is null.
    void page(const Volume& source, std::unique_ptr<PageFile> file);

    std::atomic<bool> is_loaded = false;
    std::atomic<bool> is_shared = false;  // for good: a use count would not order the threads
    std::unique_ptr<PageFile> pages;      // outlives the volume
    Volume volume{0};
    std::function<Volume()> load;
    std::mutex loading;
  };

  void load() const;
  [[nodiscard]] bool is_in_memory() const { return state_->is_loaded && !state_->pages; }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace sigmaslam
