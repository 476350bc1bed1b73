#pragma once

#include "data/labels.hpp"
#include "data/random.hpp"

namespace tenfill {

/// Made-up ratings of 400 films in 8 genres. Users mostly rate the two genres that they like, and
/// rate those higher. So which cells are observed says much of their values.
inline Tensor made_up_ratings(std::uint32_t users, double films_for_each = 14) {
  constexpr std::uint32_t kFilms = 400;
  constexpr std::uint32_t kGenres = 8;
  Random random(1);
  Tensor tensor = {.labels = {{numbered_labels(0, users), numbered_labels(0, kFilms)}}};
  tensor.schema.id_names.resize(2);
  tensor.schema.is_timeless = true;
  for (std::uint32_t user = 0; user < users; ++user) {
    const std::array liked = {random.bits() % kGenres, random.bits() % kGenres};
    const double mood = 0.4 * random.normal();
    for (std::uint32_t film = 0; film < kFilms; ++film) {
      const bool likes = std::ranges::count(liked, film % kGenres) > 0;
      if (random.uniform() * kFilms > films_for_each * (likes ? 3 : 0.35)) continue;
      const double stars =
          5 + mood + to_unit(mix(film)) + (likes ? 1.5 : 0) + 0.6 * random.normal();
      tensor.entries.push_back({{user, film, 0}, static_cast<float>(stars)});
    }
  }
  const Labels all = tensor.labels;
  keep_used_ids(tensor, sizes_of(all),
                [&](std::size_t mode, std::size_t id) { return all[mode][id]; });
  return tensor;
}

}  // namespace tenfill
