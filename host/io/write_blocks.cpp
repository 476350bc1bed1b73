#include "io/write_blocks.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>
#include <span>
#include <vector>

#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

/// A gzip file is any number of members in a row, so each block is packed on its own.
std::string gzip_member(std::string_view text) {
  constexpr std::size_t kGzipFrameBytes = 18;
  std::string packed(compressBound(text.size()) + kGzipFrameBytes, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  const bool done = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8,
                                 Z_DEFAULT_STRATEGY) == Z_OK &&
                    deflate(&stream, Z_FINISH) == Z_STREAM_END;
  deflateEnd(&stream);
  if (!done) throw std::bad_alloc();
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

void write_blocks(OutputFile& file, bool gzipped, std::size_t count, int threads,
                  const std::function<void(std::size_t, std::size_t, std::string&)>& format,
                  std::size_t cells_per_item) {
  const std::size_t block_items = divide_up(kBlockCells, cells_per_item);
  constexpr std::size_t kBlocksPerThread = 4;
  std::vector<std::string> blocks(kBlocksPerThread * thread_count(threads));
  for (std::size_t first = 0; first < count; first += blocks.size() * block_items) {
    const std::size_t items = std::min(count - first, blocks.size() * block_items);
    parallel_ranges(items, block_items, threads, [&](std::size_t begin, std::size_t end) {
      std::string& block = blocks[begin / block_items];
      block.clear();
      format(first + begin, first + end, block);
      if (gzipped) block = gzip_member(block);
    });
    for (const std::string& block : std::span(blocks).first(divide_up(items, block_items))) {
      file.write(block);
    }
  }
}

}  // namespace tenfill
