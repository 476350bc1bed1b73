#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/decimal.hpp"
#include "data/labels.hpp"
#include "data/random.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// Where something stands in a table whose files are read in chunks.
struct Place {
  std::uint32_t file = 0;
  std::uint32_t chunk = 0;
  std::uint32_t line = 0;  ///< Within the chunk, from 0.

  friend auto operator<=>(const Place&, const Place&) = default;
};

/// Numbers the distinct ids of one mode in order of first appearance. Its memory follows their
/// count, not their size.
class IdTable {
 public:
  struct Text {
    std::string spelling;
    std::uint32_t number;
    Place first;
  };

  struct Sorted {
    std::vector<std::string> labels;  ///< In the order of `Labels`.
    std::vector<std::uint32_t> rows;  ///< For each number, its place in `labels`.
  };

  /// The number of an integer id of at most 18 digits.
  std::uint32_t number(std::int64_t key) {
    const std::uint32_t found = is_small(key) ? small_[key] : slots_[find(key)].number;
    return found != kUnknownRow ? found : insert(key);
  }

  /// From now on, large and negative integers are not looked up: each gets a new number. That is
  /// quicker where hardly any repeats. Only `sorted_integers` gives equal ones one row.
  void expect_distinct() { expects_distinct_ = true; }

  /// Starts to load what `number(key)` will need.
  void prefetch(std::int64_t key) const {
    if (!is_small(key)) __builtin_prefetch(&slots_[home(key)]);
  }

  /// The number of any other id, taken byte for byte.
  std::uint32_t number(std::string_view text, Place place = {}) {
    return number(text, hash_of(text), place);
  }

  /// Sets `result` to that number by the next `flush`, until which both it and `text` must last.
  /// The cache misses of a batch of such calls overlap.
  void number_later(std::string_view text, Place place, std::uint32_t& result) {
    const std::uint32_t hash = hash_of(text);
    __builtin_prefetch(&text_slots_[hash & (text_slots_.size() - 1)]);
    pending_.push_back({text, hash, place, &result});
    if (pending_.size() == kBatch) flush();
  }
  void flush();

  /// A new number, without looking `text` up. `sorted` gives equal texts one row.
  std::uint32_t append(std::string text, Place place = {});

  /// The number of a value, however it was spelt.
  std::uint32_t number(const Decimal& id);

  std::size_t size() const { return keys_.size(); }
  const std::vector<Text>& texts() const { return texts_; }

  std::vector<std::int64_t> integers() const;

  /// The integer that has this number; nothing for a text.
  std::optional<std::int64_t> integer(std::uint32_t number) const {
    return keys_[number] != kText ? std::optional(keys_[number]) : std::nullopt;
  }

  /// For when so many chunks turn out to precede those that the ids were found in.
  void shift_places(std::size_t chunks);

  /// Takes in the ids of another table, and returns the number here of each of its numbers.
  std::vector<std::uint32_t> absorb(const IdTable& other);

  /// An integer and the text that spells it so become one label.
  Sorted sorted() &&;

  /// The same for only its integers, in their order and with these labels.
  Sorted sorted_integers(std::string (*spell)(std::int64_t), int threads) const;

 private:
  static constexpr std::int64_t kText = std::numeric_limits<std::int64_t>::max();  ///< As a key.
  // Ids from 0 up to this limit index an array of at most 4 MiB. The others are hashed.
  static constexpr std::int64_t kSmallKeys = 1 << 20;
  static constexpr std::size_t kFirstSlots = 64;

  struct Slot {
    std::int64_t key = 0;
    std::uint32_t number = kUnknownRow;
  };

  static constexpr std::size_t kBatch = 64;

  struct TextSlot {
    std::uint32_t hash = 0;
    std::uint32_t text = kUnknownRow;  ///< Its place in `texts_`.
  };

  struct Pending {
    std::string_view text;
    std::uint32_t hash;
    Place place;
    std::uint32_t* result;
  };

  /// Eight bytes at a time, of which the last eight may overlap those before. std::hash is a call
  /// into the library, and takes twice as long on a short id.
  static std::uint32_t hash_of(std::string_view text) {
    std::uint64_t bits = text.size();
    const auto take = [&](std::size_t at) {
      std::uint64_t word = 0;
      std::memcpy(&word, &text[at], sizeof(word));
      bits = std::rotl((bits ^ word) * kGoldenRatio, 31);
    };
    if (text.size() < 8) {
      for (const char c : text) bits = bits << 8 | static_cast<unsigned char>(c);
    } else {
      for (std::size_t at = 0; at + 8 < text.size(); at += 8) take(at);
      take(text.size() - 8);
    }
    return static_cast<std::uint32_t>(mix(bits));
  }

  /// The slot with that hash whose text `matches`, or the free one where it belongs.
  TextSlot& find_text(std::uint32_t hash, const auto& matches) {
    for (std::size_t at = hash;; ++at) {
      TextSlot& slot = text_slots_[at & (text_slots_.size() - 1)];
      if (slot.text == kUnknownRow || (slot.hash == hash && matches(slot.text))) return slot;
    }
  }

  std::uint32_t number(std::string_view text, std::uint32_t hash, Place place);

  bool is_small(std::int64_t key) const { return static_cast<std::uint64_t>(key) < small_.size(); }
  std::size_t home(std::int64_t key) const { return mix(key) & (slots_.size() - 1); }

  /// The slot that holds `key`, or the free one where it belongs.
  std::size_t find(std::int64_t key) const {
    std::size_t slot = home(key);
    while (slots_[slot].key != key && slots_[slot].number != kUnknownRow) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  std::uint32_t insert(std::int64_t key);
  std::uint32_t add_key(std::int64_t key);

  std::vector<std::uint32_t> small_;
  Buffer<Slot> slots_ = Buffer<Slot>(kFirstSlots);
  std::size_t used_slots_ = 0;
  bool expects_distinct_ = false;
  std::vector<std::int64_t> keys_;  ///< By number.
  std::vector<Text> texts_;
  Buffer<TextSlot> text_slots_ = Buffer<TextSlot>(kFirstSlots);
  std::vector<Pending> pending_;
};

/// Moves the tables of several threads into one, and returns each one's numbers there.
std::vector<std::vector<std::uint32_t>> join_ids(const std::vector<IdTable*>& tables, IdTable& all);

}  // namespace tenfill
