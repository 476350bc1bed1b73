#include "fuzz/targets.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/labels.hpp"
#include "io/descriptor.hpp"
#include "io/zip_member.hpp"
#include "model/modes.hpp"
#include "model/view.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"
#include "tenfill/io.hpp"

namespace tenfill::fuzz {
namespace {

void require(bool condition, const char* claim) {
  if (!condition) throw std::logic_error(claim);
}

/// Calls `read` with a file in memory that holds the bytes.
template <class Read>
void with_file(std::string_view bytes, const Read& read) {
  const Descriptor file(memfd_create("input", 0));
  require(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes),
          "the input is written");
  try {
    read("/proc/self/fd/" + std::to_string(file.get()));
  } catch (const InputError& error) {
    require(*error.what() != '\0', "a refusal has a message");
  }
}

void check(const Tensor& tensor) {
  for (const auto& labels : tensor.labels) {
    require(std::ranges::adjacent_find(labels, std::not_fn(label_less)) == labels.end(),
            "labels ascend");
  }
  for (const Entry& entry : tensor.entries) {
    require(std::isfinite(entry.value), "values are finite");
    for (std::size_t mode = 0; mode < tensor.labels.size(); ++mode)
      require(cell_of(entry, tensor)[mode] < tensor.labels[mode].size(), "ids have labels");
  }
}

/// A wide table that was read can be filled, and what comes out has no gap.
void check_filling(const Tensor& tensor, const ReadOptions& options) {
  const std::vector<std::size_t> sizes = sizes_of(tensor.labels);
  const Factors ones = {
      .biases = {std::vector(sizes[0], 1.0F), std::vector(sizes[1], 1.0F), {0.5F}}};
  Model model = make_model(tensor.labels, tensor.schema, {{plain_view(2), ones}});
  model.observations = {.entries = tensor.entries, .wide_text = tensor.wide_text};
  const Descriptor file(memfd_create("filled", 0));
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  try {
    fill(model, tensor.labels, {}, path, 1);
    const bool is_as_written = !tensor.wide_text.bytes.empty();
    if (!is_as_written || tensor.merged > 0 || !options.missing.empty()) return;
    const Tensor filled = read_tensor(path, {.threads = 1,
                                             .decimal_mark = tensor.wide_text.decimal_mark,
                                             .like = tensor.schema,
                                             .is_signed = true,
                                             .time = tensor.wide_text.time,
                                             .is_wide = true,
                                             .has_header = tensor.wide_text.has_header});
    require(filled.missing == 0 && filled.entries.size() >= tensor.entries.size(),
            "no gap is left");
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

/// The first byte chooses the model and its array.
std::string with_one_array_replaced(std::string_view bytes) {
  const auto choice = static_cast<unsigned char>(bytes[0]);
  constexpr std::array kTensorModels = {"/io/model_v1_named.npz", "/io/model_v1_named.npz",
                                        "/io/model_v2.npz", "/io/model_v2_corrected.npz"};
  const ZipReader sample(std::string(TENFILL_TESTS) +
                         (choice % 2 == 1 ? "/hinge/model_v1.npz" : kTensorModels[choice / 64]));
  std::vector<ZipMember> members;
  for (const std::string& name : sample.names()) members.push_back({name, member_of(sample, name)});
  // The arrays of a correction come last.
  if (choice / 64 == 3) std::ranges::reverse(members);
  members[(choice < 192 ? choice : choice - 192) / 2 % members.size()].bytes = bytes.substr(1);
  return pack_zip(members);
}

}  // namespace

void table(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto has = [choice = bytes[0]](int bit) { return (choice >> bit & 1) != 0; };
  ReadOptions options = {.threads = 1};
  if (has(0)) options.bin_seconds = parse_duration("40d");
  if (has(1)) options.columns = {"b", "1", "c", "4"};
  if (has(2)) options.like = Schema{{"a", "b", "c"}, "d"};
  if (has(3)) options.missing = -1;
  if (has(4)) options.is_wide = true;
  if (has(5)) options.time = has(6) ? "1+2" : "b";
  if (has(6)) options.zone = "Asia/Kolkata";
  if (has(7)) options.ids = has(3) ? Ids::kValue : Ids::kText;
  if (has(7) && has(2)) options.encoding = "utf-16";
  with_file(bytes.substr(1), [&](const std::string& path) {
    const Tensor tensor = read_tensor(path, options);
    check(tensor);
    if (tensor.schema.is_wide()) check_filling(tensor, options);
  });
  with_file(bytes.substr(1), [&](const std::string& path) { read_queries(path, options); });
}

void libsvm(std::string_view bytes) {
  with_file(bytes, [](const std::string& path) {
    const hinge::Examples examples = read_libsvm(path, hinge::Labels::kTwoClasses, 1);
    require(examples.starts.size() == examples.labels.size() + 1, "each row has a start");
    require(std::ranges::max(examples.columns) < examples.features.size(), "columns have features");
  });
}

void model(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::string archive =
      bytes.starts_with("PK") ? std::string(bytes) : with_one_array_replaced(bytes);
  with_file(archive, [](const std::string& path) { hinge::load_model(path); });
  with_file(archive, [](const std::string& path) {
    const Model loaded = load_model(path);
    Queries queries = {loaded.labels(), {Cell{}, Cell{}}};
    for (std::size_t mode = 0; mode < queries.labels.size(); ++mode) {
      queries.cells[1][mode] = static_cast<std::uint32_t>(queries.labels[mode].size());
      queries.labels[mode].emplace_back("unknown");
    }
    for (const Prediction& prediction : predict(loaded, queries, 1))
      require(std::isfinite(prediction.value), "a model predicts");
  });
}

}  // namespace tenfill::fuzz
