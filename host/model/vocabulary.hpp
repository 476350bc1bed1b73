#pragma once

#include <deque>

#include "data/spellings.hpp"
#include "data/timeline.hpp"

namespace tenfill {

/// Finds a model's ids and times by their labels. Each table is made when it is first needed, and
/// any thread may ask. The model must outlive it.
class Vocabulary {
 public:
  explicit Vocabulary(const Model& model);

  const IdFinder& ids(std::size_t mode) const { return modes_.at(mode).ids; }

  /// The model must have a timeline.
  const TimeFinder& times() const;

  /// The trained id that is last in time, unless the ids have no order.
  const std::optional<std::string>& latest(std::size_t mode) const;

  /// The slice after that. Throws InputError unless the mode is that of the timeline.
  const std::string& next(std::size_t mode) const;

 private:
  struct OfMode {
    OfMode(const Mode& mode, Ids rule) : ids(mode.labels, rule) {}

    IdFinder ids;
    Lazy<std::optional<std::string>> latest;
  };

  const Model& model_;
  std::deque<OfMode> modes_;
  Lazy<TimeFinder> times_;
  Lazy<std::string> next_;
};

std::vector<std::string> trained_labels(const Mode& mode);

}  // namespace tenfill
