#include "data/id_exchange.hpp"

#include <cstring>

#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// The bytes of a text follow it.
struct TextHeader {
  Place first;
  std::uint32_t length;
};

struct IdLists {
  /// Shares the ids out among `parts` lists, by their hashes.
  IdLists(const IdTable& ids, std::size_t parts) : integers(parts), texts(parts) {
    for (const std::int64_t key : ids.integers()) integers[hash(0, key) % parts].push_back(key);
    for (const IdTable::Text& text : ids.texts()) {
      const TextHeader header = {text.first, static_cast<std::uint32_t>(text.spelling.size())};
      texts[hash(0, text.spelling) % parts]
          .append(reinterpret_cast<const char*>(&header), sizeof(header))
          .append(text.spelling);
    }
  }

  std::vector<std::vector<std::int64_t>> integers;
  std::vector<std::string> texts;
};

/// Sends each rank its list, or all of them the only one.
template <class List>
auto send_lists(Team& team, const std::vector<List>& lists) {
  std::vector<std::span<const typename List::value_type>> to(team.size());
  for (std::size_t rank = 0; rank < to.size(); ++rank) to[rank] = lists[rank % lists.size()];
  return swap_lists(team, to);
}

IdTable swap_ids(Team& team, const IdLists& lists) {
  constexpr std::size_t kAhead = 16;
  IdTable ids;
  for (const std::vector<std::int64_t>& keys : send_lists(team, lists.integers)) {
    for (std::size_t n = 0; n < keys.size(); ++n) {
      if (n + kAhead < keys.size()) ids.prefetch(keys[n + kAhead]);
      ids.number(keys[n]);
    }
  }
  for (const std::vector<char>& bytes : send_lists(team, lists.texts)) {
    for (std::string_view rest(bytes.data(), bytes.size()); !rest.empty();) {
      TextHeader header{};
      std::memcpy(static_cast<void*>(&header), rest.data(), sizeof(header));
      ids.number(rest.substr(sizeof(header), header.length), header.first);
      rest.remove_prefix(sizeof(header) + header.length);
    }
  }
  return ids;
}

}  // namespace

// Most ranks have seen most ids. So each id's copies first meet on one rank, which passes it on
// once.
IdTable ids_of_team(Team& team, const IdTable& own) {
  const IdLists distinct(swap_ids(team, IdLists(own, team.size())), 1);
  return swap_ids(team, distinct);
}

}  // namespace tenfill
