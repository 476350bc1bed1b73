#include <algorithm>
#include <mutex>

#include "io/fault.hpp"
#include "io/libsvm_parser.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill::hinge {
namespace {

struct Piece : LibsvmPiece {
  std::size_t parser = 0;
};

void require_two_classes(const std::string& name, const std::vector<Piece>& pieces,
                         const std::vector<std::size_t>& first_lines) {
  std::vector<double> classes;
  for (std::size_t chunk = 0; chunk < pieces.size(); ++chunk) {
    for (const auto [label, line] : pieces[chunk].classes) {
      if (std::ranges::count(classes, label) != 0) continue;
      if (classes.size() == 2) {
        throw InputError(
            fmt::format("{}:{}: the label {} is a third class, after {} and {}; training needs two",
                        name, first_lines[chunk] + line, label, classes[0], classes[1]));
      }
      classes.push_back(label);
    }
  }
  if (classes.size() == 1) {
    throw InputError(fmt::format("{}: every row has the label {}; training needs two classes", name,
                                 classes[0]));
  }
}

/// Frees each piece once it is copied, so that the memory never doubles.
Examples gather(std::vector<Piece>& pieces, std::vector<LibsvmParser>& parsers, int threads) {
  std::vector<IdTable*> tables(parsers.size());
  std::ranges::transform(parsers, tables.begin(), [](auto& parser) { return &parser.features(); });
  IdTable all;
  const auto numbers = join_ids(tables, all);
  const IdTable::Sorted ids = std::move(all).sorted();
  Examples examples{.features = std::vector<std::uint64_t>(ids.labels.size())};
  for (std::size_t n = 0; n < ids.labels.size(); ++n)
    examples.features[n] = std::stoull(ids.labels[n]);

  std::vector<std::size_t> offsets;
  for (const Piece& piece : pieces) {
    offsets.push_back(examples.starts.back());
    for (const std::size_t end : piece.ends) examples.starts.push_back(offsets.back() + end);
    examples.labels.insert(examples.labels.end(), piece.labels.begin(), piece.labels.end());
  }
  examples.columns.resize(examples.starts.back());
  examples.values.resize(examples.starts.back());
  parallel_for(pieces.size(), threads, [&](std::size_t chunk) {
    const Piece piece = std::move(pieces[chunk]);
    std::ranges::copy(piece.values, examples.values.data() + offsets[chunk]);
    std::ranges::transform(
        piece.columns, examples.columns.data() + offsets[chunk],
        [&](std::uint32_t number) { return ids.rows[numbers[piece.parser][number]]; });
  });
  return examples;
}

}  // namespace

Examples read_libsvm(const std::filesystem::path& path, Labels labels, int threads,
                     const std::string& encoding) {
  ByteSource source(path, encoding);
  std::vector<LibsvmParser> parsers;
  while (std::ssize(parsers) < thread_count(threads)) parsers.emplace_back(labels);
  std::mutex mutex;
  std::vector<Piece> pieces;
  const auto first_lines = read_chunks(source, {kMaxLibsvmLineBytes}, parsers.size(),
                                       [&](std::size_t parser, const Chunk& chunk) {
                                         Parsed parsed = parsers[parser].parse(chunk);
                                         Piece piece = {parsers[parser].piece(), parser};
                                         const std::scoped_lock lock(mutex);
                                         if (chunk.number >= pieces.size())
                                           pieces.resize(chunk.number + 1);
                                         pieces[chunk.number] = std::move(piece);
                                         return parsed;
                                       });
  if (labels == Labels::kTwoClasses) require_two_classes(source.name(), pieces, first_lines);

  Examples examples = gather(pieces, parsers, threads);
  if (examples.labels.empty()) {
    throw InputError(source.name() + ": no rows: the file is empty or only comments");
  }
  if (labels == Labels::kTwoClasses && examples.features.empty()) {
    throw InputError(source.name() + ": no row has a feature; write them as index:value");
  }
  return examples;
}

}  // namespace tenfill::hinge
