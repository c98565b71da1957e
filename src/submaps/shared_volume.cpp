#include "submaps/shared_volume.h"

namespace sigmaslam {

SharedVolume::SharedVolume(Volume volume) {
  state_->volume = std::move(volume);
  state_->is_loaded = true;
}

SharedVolume::SharedVolume(std::function<Volume()> load) { state_->load = std::move(load); }

void SharedVolume::load() const {
  const std::scoped_lock lock(state_->loading);
  if (state_->is_loaded) return;
  const Volume loaded = state_->load();
  state_->page(loaded, PageFile::create(loaded.bytes()));
}

void SharedVolume::State::page(const Volume& source, std::unique_ptr<PageFile> file) {
  pages = std::move(file);
  volume = Volume(source, pages ? pages->memory() : std::pmr::get_default_resource());
  if (pages) pages->evict();
  is_loaded = true;
}

Volume& SharedVolume::edit() {
  if (state_->is_shared || !is_in_memory()) {
    *this = SharedVolume(Volume(get(), std::pmr::get_default_resource()));
  }
  return state_->volume;
}

void SharedVolume::page_out() {
  if (!is_in_memory()) return;
  auto file = PageFile::create(get().bytes());
  if (!file) return;
  auto paged = std::make_shared<State>();
  paged->page(get(), std::move(file));
  state_ = std::move(paged);
}

void SharedVolume::evict() const {
  if (state_->is_loaded && state_->pages) state_->pages->evict();
}

}  // namespace sigmaslam
