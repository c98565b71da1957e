#include "io/map_part.h"

#include <zstd.h>

#include <memory>
#include <stdexcept>

#include "io/stored.h"

namespace sigmaslam {

Blob::Blob(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed_ = [kept = std::make_shared<const std::string>(frame, 0, size)] { return *kept; };
}

std::string Blob::bytes() const {
  const std::string frame = packed();
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());  // errors are huge
  require_sound(size < FLATBUFFERS_MAX_BUFFER_SIZE, "a compressed part");
  std::string bytes(size, '\0');
  require_sound(ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) == size,
                "a compressed part");
  return bytes;
}

}  // namespace sigmaslam
