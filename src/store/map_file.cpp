#include "store/map_file.h"

#include "base/error.h"
#include "store/container.h"
#include "store/map_index.h"

namespace sigmaslam {

StoredMap read_map(const std::filesystem::path& file) {
  const Container container(file);
  try {
    return decode_map([&](std::uint64_t id) { return container.row(id); });
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
}

void write_map(const std::filesystem::path& file, const StoredMap& map,
               const std::function<void()>& before_replacing) {
  const std::vector<Blob> rows = encode_map(map);
  try {
    // An estimate that has diverged must not replace a map with one that does not open.
    decode_map([&](std::uint64_t id) { return rows.at(id); });
  } catch (const InputError& error) {
    throw std::runtime_error(fmt::format("{}: is not written: {}", file.string(), error.what()));
  }
  write_container(file, rows, before_replacing);
}

}  // namespace sigmaslam
