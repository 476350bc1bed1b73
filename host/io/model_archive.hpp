#pragma once

#include <numeric>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/fault.hpp"
#include "io/npy.hpp"
#include "io/zip_archive.hpp"
#include "tenfill/names.hpp"

// What all model files share: a NumPy .npz whose array `meta` is a JSON object with the model's
// kind and the version of its format. Everything here throws Fault.

namespace tenfill {

struct ModelKind {
  std::string_view name;
  int version;  ///< That of a file to write, or the newest that can be read.
};

/// Runs `work`, and puts the array's name before the text of a Fault.
template <class Work>
auto for_array(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const Fault& fault) {
    throw Fault(fmt::format("the array {} {}", name, fault.what()));
  }
}

inline std::string member_name(std::string_view array) { return std::string(array) + ".npy"; }

class ModelWriter {
 public:
  template <class T>
  void add(std::string_view name, const ArrayShape& shape, const std::vector<T>& items) {
    const auto encode = [&] {
      if constexpr (std::is_same_v<T, std::string>) {
        return encode_strings(shape, items);
      } else {
        return encode_numbers(shape, items);
      }
    };
    members_.push_back({member_name(name), for_array(name, encode)});
  }

  template <class T>
  void add_one(std::string_view name, const T& item) {
    add(name, {}, std::vector{item});
  }

  /// An array whose bytes `stream` gives when the file is written.
  template <class Number>
  void add_streamed(std::string_view name, const ArrayShape& shape,
                    std::function<std::string_view()> stream) {
    const std::size_t bytes =
        std::reduce(shape.begin(), shape.end(), sizeof(Number), std::multiplies());
    members_.push_back(
        {member_name(name), encode_numbers<Number>(shape, {}), bytes, std::move(stream)});
  }

  /// Runs each stream to its end, as writing the file would.
  void drain() const;

  /// A list of uint8. The bytes must last until the file is written.
  void add_bytes(std::string_view name, std::string_view bytes);

  /// The file will be readable for no one else.
  void restrict_to(std::filesystem::perms readers) { readers_ = readers; }

  /// It comes last.
  void add_meta(const ModelKind& kind, const std::string& meta);

  // These throw as OutputFile does.

  void save(const std::filesystem::path& path) const;

  /// Saves as `stem.npz` or, if that is taken, `stem-2.npz` and so on. Returns the path used.
  std::filesystem::path save_as_new(const std::filesystem::path& stem) const;

 private:
  std::vector<ZipMember> members_;
  std::filesystem::perms readers_ = std::filesystem::perms::all;
};

class ModelReader {
 public:
  explicit ModelReader(const std::filesystem::path& path) : zip_(path) {}

  /// Empty if it is no archive of tenfill's.
  std::string kind() const;

  /// Of a file whose `meta` has passed.
  int version() const;

  /// Checks the kind and the version, and returns the rest of `meta`.
  std::string meta(const ModelKind& kind) const;

  bool has(std::string_view name) const { return zip_.has(member_name(name)); }

  /// The names of all its arrays.
  std::vector<std::string> names() const;

  /// The one item of an array without axes; nothing if there is no such array.
  template <class T>
  std::optional<T> read_one(std::string_view name) const {
    return has(name) ? std::optional(read<T>(name, 0).items[0]) : std::nullopt;
  }

  /// The same for one of an enum's names.
  template <class Enum>
  std::optional<Enum> read_choice(std::string_view name) const {
    const std::optional<std::string> text = read_one<std::string>(name);
    if (!text) return std::nullopt;
    const auto found = std::ranges::find(kNames<Enum>, *text);
    if (found == kNames<Enum>.end()) throw Fault(fmt::format("the array {} is damaged", name));
    return static_cast<Enum>(found - kNames<Enum>.begin());
  }

  template <class T>
  Array<T> read(std::string_view name, std::size_t dimensions) const {
    return for_array(name, [&] {
      if (!has(name)) throw Fault("is absent");
      const Buffer<char> bytes = zip_.read(member_name(name));
      Array<T> array;
      if constexpr (std::is_same_v<T, std::string>) {
        array = decode_strings({bytes.data(), bytes.size()});
      } else {
        array = decode_numbers<T>({bytes.data(), bytes.size()});
      }
      if (array.shape.size() != dimensions) {
        throw Fault(fmt::format("has the shape {}, but must be {}-dimensional",
                                shape_text(array.shape), dimensions));
      }
      return array;
    });
  }

  /// Reads a list of `count` numbers, a part at a time. The last call checks that it was whole.
  template <class Number>
  std::function<void(std::span<Number>)> open_list(std::string_view name, std::size_t count) const {
    return [read = open_bytes(name, encode_numbers<Number>({count}, {}), count * sizeof(Number))](
               std::span<Number> numbers) {
      read({reinterpret_cast<char*>(numbers.data()), numbers.size_bytes()});
    };
  }

 private:
  std::function<void(std::span<char>)> open_bytes(std::string_view name, const std::string& header,
                                                  std::size_t size) const;

  ZipReader zip_;
};

}  // namespace tenfill
