#include "data/id_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {

std::uint32_t IdTable::number(const Decimal& id) {
  const std::optional<std::int64_t> integer = to_integer(id);
  return integer ? number(*integer) : number(canonical_spelling(id));
}

std::vector<std::int64_t> IdTable::integers() const {
  std::vector<std::int64_t> integers = keys_;
  std::erase(integers, kText);
  return integers;
}

void IdTable::shift_places(std::size_t chunks) {
  for (Text& text : texts_) text.first.chunk += static_cast<std::uint32_t>(chunks);
}

std::vector<std::uint32_t> IdTable::absorb(const IdTable& other) {
  std::vector<std::uint32_t> numbers(other.size());
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    if (other.keys_[n] != kText) numbers[n] = number(other.keys_[n]);
  }
  for (const Text& text : other.texts_)
    number_later(text.spelling, text.first, numbers[text.number]);
  flush();
  return numbers;
}

IdTable::Sorted IdTable::sorted_integers(std::string (*spell)(std::int64_t), int threads) const {
  Buffer<Slot> keys;
  keys.reserve(size() - texts_.size());
  for (std::uint32_t id = 0; id < size(); ++id) {
    if (keys_[id] != kText) keys.push_back({keys_[id], id});
  }
  std::ranges::sort(keys, {}, &Slot::key);
  Sorted result{.rows = std::vector<std::uint32_t>(size(), kUnknownRow)};
  std::size_t distinct = 0;
  for (const Slot slot : keys) {
    if (distinct == 0 || slot.key != keys[distinct - 1].key) keys[distinct++].key = slot.key;
    result.rows[slot.number] = static_cast<std::uint32_t>(distinct - 1);
  }
  constexpr std::size_t kGrain = 1 << 15;
  result.labels.resize(distinct);
  parallel_ranges(distinct, kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) result.labels[row] = spell(keys[row].key);
  });
  return result;
}

IdTable::Sorted IdTable::sorted() && {
  using Label = std::pair<std::string, std::uint32_t>;
  // Integers and names have a cheaper comparison than label_less.
  Sorted by_key =
      sorted_integers([](std::int64_t key) { return std::to_string(key); }, /*threads=*/1);
  std::vector<Label> integers(by_key.labels.size());
  for (std::uint32_t id = 0; id < size(); ++id) {
    if (const std::uint32_t row = by_key.rows[id]; row != kUnknownRow)
      integers[row] = {std::move(by_key.labels[row]), id};
  }
  std::vector<Label> other_numbers;
  std::vector<Label> names;
  for (Text& text : texts_) {
    (parse_numeric_id(text.spelling) ? other_numbers : names)
        .emplace_back(std::move(text.spelling), text.number);
  }
  std::ranges::sort(other_numbers, label_less, &Label::first);
  std::ranges::sort(names, {}, &Label::first);
  std::vector<Label> numbers;
  std::ranges::merge(integers, other_numbers, std::back_inserter(numbers), label_less,
                     &Label::first, &Label::first);

  Sorted result{.rows = std::vector<std::uint32_t>(size())};
  result.labels.reserve(size());
  for (std::vector<Label>* kind : {&numbers, &names}) {
    for (auto& [label, id] : *kind) {
      if (result.labels.empty() || result.labels.back() != label)
        result.labels.push_back(std::move(label));
      result.rows[id] = static_cast<std::uint32_t>(result.labels.size() - 1);
    }
  }
  return result;
}

std::uint32_t IdTable::add_key(std::int64_t key) {
  if (size() == kMaxIds) {
    throw InputError("a column has more than " + std::to_string(kMaxIds) + " distinct ids");
  }
  keys_.push_back(key);
  return static_cast<std::uint32_t>(size() - 1);
}

std::uint32_t IdTable::insert(std::int64_t key) {
  const std::uint32_t added = add_key(key);
  if (key >= 0 && key < kSmallKeys) {
    if (!is_small(key)) small_.resize(std::bit_ceil<std::size_t>(key + 1), kUnknownRow);
    small_[key] = added;
    return added;
  }
  if (expects_distinct_) return added;
  slots_[find(key)] = {key, added};
  if (++used_slots_ > slots_.size() / 2) {
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(slots_.size() * 2));
    for (const Slot& slot : old) {
      if (slot.number != kUnknownRow) slots_[find(slot.key)] = slot;
    }
  }
  return added;
}

std::uint32_t IdTable::append(std::string text, Place place) {
  return texts_.emplace_back(Text{std::move(text), add_key(kText), place}).number;
}

std::uint32_t IdTable::number(std::string_view text, std::uint32_t hash, Place place) {
  TextSlot& slot = find_text(hash, [&](std::uint32_t n) { return texts_[n].spelling == text; });
  if (slot.text != kUnknownRow) {
    Text& known = texts_[slot.text];
    if (place < known.first) known.first = place;
    return known.number;
  }
  slot = {hash, static_cast<std::uint32_t>(texts_.size())};
  const std::uint32_t added = append(std::string(text), place);
  if (texts_.size() > text_slots_.size() / 2) {
    for (const TextSlot& old :
         std::exchange(text_slots_, Buffer<TextSlot>(std::bit_ceil(2 * texts_.size())))) {
      if (old.text != kUnknownRow) find_text(old.hash, [](std::uint32_t) { return false; }) = old;
    }
  }
  return added;
}

void IdTable::flush() {
  if (pending_.empty()) return;
  // A lookup follows a chain: the slot, the text's record, and its bytes. Each link is fetched for
  // the whole batch before the next.
  std::array<const Text*, kBatch> likely{};
  for (std::size_t n = 0; n < pending_.size(); ++n) {
    const TextSlot& slot = find_text(pending_[n].hash, [](std::uint32_t) { return true; });
    if (slot.text == kUnknownRow) continue;
    likely[n] = &texts_[slot.text];
    __builtin_prefetch(likely[n]);
    __builtin_prefetch(&likely[n]->first);
  }
  for (const Text* text : likely) {
    if (text != nullptr) __builtin_prefetch(text->spelling.data());
  }
  for (const Pending& one : pending_) *one.result = number(one.text, one.hash, one.place);
  pending_.clear();
}

std::vector<std::vector<std::uint32_t>> join_ids(const std::vector<IdTable*>& tables,
                                                 IdTable& all) {
  all = std::exchange(*tables[0], {});
  std::vector<std::vector<std::uint32_t>> numbers = {std::vector<std::uint32_t>(all.size())};
  std::iota(numbers[0].begin(), numbers[0].end(), 0U);
  for (IdTable* table : std::span(tables).subspan(1)) {
    numbers.push_back(all.absorb(std::exchange(*table, {})));
  }
  return numbers;
}

}  // namespace tenfill
