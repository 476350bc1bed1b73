// The Tensor Toolbox's text for a dense tensor: the word `tensor`, the number of modes, the sizes,
// and then every value, with the first index running fastest.

#include <cmath>
#include <optional>

#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/read_array.hpp"
#include "io/read_chunks.hpp"
#include "io/values.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

class DenseText {
 public:
  DenseText(const ReadOptions& options, Portion portion) : options_(options), portion_(portion) {}

  Parsed parse(const Chunk& chunk) {
    const char* const end = chunk.text.data() + chunk.text.size();
    std::size_t lines = 0;
    try {
      for (const char* at = chunk.text.data(); at < end; ++lines) {
        at = record_.read(at, end);
        if (record_.may_be_comment()) continue;
        for (const std::string_view word : record_.fields()) take(word);
      }
    } catch (const Fault& fault) {
      return {lines, fmt::format("the tensor {}", fault.what())};
    }
    return {lines};
  }

  Records finish() try {
    if (!collector_) throw Fault("is cut off");
    return collector_->finish();
  } catch (const Fault& fault) {
    throw Fault(fmt::format("the tensor {}", fault.what()));
  }

 private:
  void take(std::string_view word) {
    if (!collector_) {
      take_header(word);
      return;
    }
    double number = NAN;
    if (!means_missing(word) && read_number(word, number) != std::errc{})
      throw Fault(fmt::format("has the value {}, which is not a number", excerpt(word)));
    if (values_++ >= collector_->place()) collector_->add({&number, 1});
  }

  void take_header(std::string_view word) {
    if (word == "tensor" && header_.empty()) return;
    const std::optional<std::size_t> count = to_count(word);
    if (!count || (header_.empty() && *count > kMaxModes))
      throw Fault(
          fmt::format("needs 1 to {} modes and their sizes, not {}", kMaxModes, excerpt(word)));
    header_.push_back(*count);
    if (header_.size() <= header_.front()) return;
    collector_.emplace(
        NpyHeader{.column_major = true, .shape = {header_.begin() + 1, header_.end()}}, options_,
        portion_, /*first_id=*/1);
  }

  const ReadOptions& options_;
  Portion portion_;
  Record record_{kBlanks};
  std::vector<std::size_t> header_;  ///< The number of modes, and the sizes.
  std::optional<ArrayCollector> collector_;
  std::size_t values_ = 0;
};

}  // namespace

bool is_dense_text(ByteSource& source) {
  const std::string start = std::string(source.peek(64)) + '\n';
  Record record(kBlanks);
  if (contains(start, '"')) return false;
  record.read(start.data(), &start.back());
  return record.fields().size() == 1 && record.fields()[0] == "tensor";
}

Records read_dense_text(ByteSource& source, const ReadOptions& options, Portion portion) {
  DenseText text(options, portion);
  read_chunks(source, {kMaxLibsvmLineBytes}, /*workers=*/1,
              [&](std::size_t /*worker*/, const Chunk& chunk) { return text.parse(chunk); });
  return text.finish();
}

}  // namespace tenfill
