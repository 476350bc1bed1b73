#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "tenfill/error.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Lists of numbers by name. Each number is kept as the bits of a double or of a whole number.
using Fields = std::map<std::string, std::vector<std::uint64_t>, std::less<>>;

/// A fit between two rounds.
struct Snapshot {
  std::array<Buffer<float>, 3> sets;  ///< The current, the previous and the best parameters.
  std::vector<HistoryPoint> history;
  Fields fields;  ///< Every other number that the next round depends on.
};

/// Saves the numbers that it is called with or, if it was given fields, restores them. So each part
/// of a fit lists its state once, in a function `visit`.
class StateVisitor {
 public:
  StateVisitor() = default;
  explicit StateVisitor(Fields saved) : fields_(std::move(saved)), restores_(true) {}

  /// Several calls with one name make one list.
  template <class... Number>
  void operator()(const std::string& name, Number&... numbers) {
    (visit(fields_[name], restored_[name], numbers), ...);
  }

  const Fields& fields() const { return fields_; }

 private:
  template <class Number>
  void visit(std::vector<std::uint64_t>& list, std::size_t& restored, Number& number) const {
    using Wide = std::conditional_t<std::is_same_v<Number, float>, double, Number>;
    if (!restores_) {
      list.push_back(std::bit_cast<std::uint64_t>(Wide{number}));
    } else if (restored < list.size()) {
      number = static_cast<Number>(std::bit_cast<Wide>(list[restored++]));
    } else {
      throw InputError("the checkpoint's state is damaged; remove the file");
    }
  }

  Fields fields_;
  std::map<std::string, std::size_t> restored_;
  bool restores_ = false;
};

}  // namespace tenfill
