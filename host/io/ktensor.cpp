#include <fmt/ranges.h>

#include <span>

#include "io/labels_text.hpp"
#include "io/output_file.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/io.hpp"
#include "tenfill/kruskal.hpp"

namespace tenfill {

std::filesystem::path write_ktensor(const Model& model, const std::filesystem::path& path) {
  constexpr std::size_t kFlushBytes = 1 << 20;
  check_output_kind(path, FileKind::kKtensor);
  const auto [rank, factors, weights] = to_kruskal(model);
  const Labels labels = model.labels();
  const std::vector<std::size_t> shape = sizes_of(labels);
  OutputFile file = OutputFile::replacing(path);
  std::string text = fmt::format("ktensor\n{}\n{}\n{}\n{}\n", shape.size(), fmt::join(shape, " "),
                                 rank, fmt::join(weights, " "));
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    text += fmt::format("matrix\n2\n{} {}\n", shape[mode], rank);
    for (std::size_t row = 0; row < shape[mode]; ++row) {
      text +=
          fmt::format("{}\n", fmt::join(std::span(factors[mode]).subspan(row * rank, rank), " "));
      if (text.size() < kFlushBytes) continue;
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  const std::filesystem::path labels_file = write_labels_beside(path, model.schema, labels, 1);
  file.commit();
  return labels_file;
}

}  // namespace tenfill
