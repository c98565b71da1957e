#include "io/bag/decompress.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <span>

#include "base/error.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

// Each step() moves both views past what it used. Corrupt input throws InputError.

class Bzip2 {
 public:
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  Bzip2(const Bzip2&) = delete;
  Bzip2& operator=(const Bzip2&) = delete;
  ~Bzip2() { BZ2_bzDecompressEnd(&stream_); }

  void step(std::string_view& in, std::span<char>& out) {
    if (ended_) return;
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    ended_ = status == BZ_STREAM_END;
    if (status != BZ_OK && !ended_) throw InputError("its bz2 data are corrupt");
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
  }

 private:
  bz_stream stream_{};
  bool ended_ = false;
};

class Lz4 {
 public:
  Lz4() {
    LZ4F_dctx* context = nullptr;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
    context_.reset(context);
  }

  void step(std::string_view& in, std::span<char>& out) {
    std::size_t used = in.size();
    std::size_t made = out.size();
    if (LZ4F_isError(
            LZ4F_decompress(context_.get(), out.data(), &made, in.data(), &used, nullptr)) != 0) {
      throw InputError("its lz4 data are corrupt");
    }
    in.remove_prefix(used);
    out = out.subspan(made);
  }

 private:
  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context_{
      nullptr, &LZ4F_freeDecompressionContext};
};

class Zstd {
 public:
  /// A thread's decoders share a context, so it may have only one at a time. Making a context takes
  /// longer than decoding a small message.
  Zstd() {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> shared{
        ZSTD_createDCtx(), &ZSTD_freeDCtx};
    if (!shared) throw std::bad_alloc();
    context_ = shared.get();
    ZSTD_DCtx_reset(context_, ZSTD_reset_session_only);
  }

  void step(std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    if (ZSTD_isError(ZSTD_decompressStream(context_, &output, &input)) != 0) {
      throw InputError("its zstd data are corrupt");
    }
    in.remove_prefix(input.pos);
    out = out.subspan(output.pos);
  }

 private:
  ZSTD_DCtx* context_;
};

/// Fills `out` as far as `in` lasts, and gives how many bytes that made.
template <class Decoder>
std::size_t fill(Decoder& decoder, std::string_view& in, std::span<char> out) {
  const std::size_t room = out.size();
  for (std::size_t before = 0; !out.empty() && before != in.size() + out.size();) {
    before = in.size() + out.size();
    decoder.step(in, out);
  }
  return room - out.size();
}

template <class Decoder>
std::string decode(std::string_view packed, std::size_t max_bytes) {
  constexpr std::size_t kGrowth = 4;
  Decoder decoder;
  std::string bytes;
  std::size_t size = 0;
  for (std::size_t room = kGrowth * packed.size() + 4096; size == bytes.size(); room *= kGrowth) {
    if (size > max_bytes)
      throw InputError(fmt::format("it decompresses to more than {} bytes", max_bytes));
    bytes.resize(std::min(room, max_bytes + 1));
    size += fill(decoder, packed, std::span(bytes).subspan(size));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

Compression compression_named(std::string_view name) {
  if (name.empty() || name == "none") return Compression::kNone;
  if (name == "bz2") return Compression::kBzip2;
  if (name == "lz4") return Compression::kLz4;
  if (name == "zstd") return Compression::kZstd;
  throw InputError(fmt::format("its compression {} is not bz2, lz4 or zstd", excerpt(name)));
}

std::string decompress(Compression compression, std::string_view packed, std::size_t max_bytes) {
  if (compression == Compression::kBzip2) return decode<Bzip2>(packed, max_bytes);
  if (compression == Compression::kLz4) return decode<Lz4>(packed, max_bytes);
  if (compression == Compression::kNone) return std::string(packed);
  // Frames usually state their size, which spares a single message a buffer that is far too large.
  const bool one_frame =
      ZSTD_findFrameCompressedSize(packed.data(), packed.size()) == packed.size();
  const std::size_t stated = ZSTD_getFrameContentSize(packed.data(), packed.size());
  return decode<Zstd>(packed, one_frame ? std::min(stated, max_bytes) : max_bytes);
}

void decompress_zstd_file(const InputFile& packed, const std::filesystem::path& unpacked) {
  const std::uint64_t most = limits::kRecordBytes + limits::kFileInflation * packed.size();
  Zstd decoder;
  std::ofstream file(unpacked, std::ios::binary);
  std::string out(limits::kMegabyte, '\0');
  std::uint64_t written = 0;
  for (std::uint64_t offset = 0; offset < packed.size(); offset += limits::kMegabyte) {
    const std::string piece = packed.read(offset, limits::kMegabyte);
    std::string_view in = piece;
    for (std::size_t made = out.size(); made == out.size();) {
      made = fill(decoder, in, out);
      written += made;
      if (written > most)
        throw InputError(fmt::format("it decompresses to more than {} bytes", most));
      if (!file.write(out.data(), static_cast<std::streamsize>(made)).flush()) {
        throw InputError(fmt::format(
            "it cannot be unpacked to {}; set TMPDIR to a folder with room", unpacked.string()));
      }
    }
  }
}

}  // namespace sigmaslam
