#include <algorithm>
#include <charconv>
#include <span>
#include <string>

#include "data/cells.hpp"
#include "io/write_blocks.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kMaxFloatChars = sizeof("-1.23456789e-38");

void format_lines(const TensorPart& part, std::string& text) {
  const Labels& labels = part.labels;
  std::size_t room = part.entries.size() * (labels.size() + kMaxFloatChars + 1);
  for (const Entry& entry : part.entries) {
    const Cell cell = part.cell(entry);
    for (std::size_t mode = 0; mode < labels.size(); ++mode)
      room += labels[mode][cell[mode]].size();
  }
  text.resize(room);
  char* at = text.data();
  for (const Entry& entry : part.entries) {
    const Cell cell = part.cell(entry);
    for (std::size_t mode = 0; mode < labels.size(); ++mode) {
      at = std::ranges::copy(labels[mode][cell[mode]], at).out;
      *at++ = ' ';
    }
    at = std::to_chars(at, at + kMaxFloatChars, entry.value).ptr;
    *at++ = '\n';
  }
  text.resize(at - text.data());
}

}  // namespace

void write_tensor(const Tensor& tensor, const std::filesystem::path& path, int threads) {
  check_output_kind(path, FileKind::kEntries);
  OutputFile file = OutputFile::replacing(path);
  const auto format = [&](std::size_t begin, std::size_t end, std::string& text) {
    format_lines({tensor, std::span(tensor.entries).subspan(begin, end - begin)}, text);
  };
  write_blocks(file, path.extension() == ".gz", tensor.entries.size(), threads, format);
  file.commit();
}

}  // namespace tenfill
