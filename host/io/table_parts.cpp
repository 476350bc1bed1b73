#include "io/table_parts.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <numeric>
#include <utility>

#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {

namespace fs = std::filesystem;

TableParts::TableParts(const Context& context, std::span<const fs::path> files,
                       std::unique_ptr<ByteSource> opened, bool needs_value,
                       const ReadOptions& options)
    : context_(context),
      files_(files),
      options_(options),
      opened_(std::move(opened)),
      format_(peek_format(*opened_, needs_value, options, nullptr)),
      parts_(files.size()),
      first_lines_(files.size()) {
  // Spark and its like write parts without a row. One that is merely unreadable is not passed over.
  while (!format_.has_rows && first_ + 1 < files.size() && opened_->failure().empty() &&
         opened_->peek(kChunkBytes).size() < kChunkBytes) {
    opened_ = std::make_unique<ByteSource>(files[++first_], options.encoding);
    format_ = peek_format(*opened_, needs_value, options, nullptr);
  }
}

/// Each rank gets files that follow each other, and about the same number of bytes.
std::vector<std::size_t> TableParts::own_files() const {
  const Team& team = context_.team;
  std::vector<double> sizes(files_.size(), 1);
  for (std::size_t file = 0; team.size() > 1 && file < sizes.size(); ++file)
    sizes[file] += static_cast<double>(file_size(files_[file]));
  const double share = std::reduce(sizes.begin(), sizes.end()) / static_cast<double>(team.size());
  std::vector<std::size_t> own;
  double before = 0;
  for (std::size_t file = 0; file < sizes.size(); before += sizes[file++]) {
    const auto rank = static_cast<std::size_t>((before + sizes[file] / 2) / share);
    if (file >= first_ && rank == team.rank()) own.push_back(file);
  }
  return own;
}

void TableParts::parse(const std::vector<IdRules>& rules, bool keeps_text) {
  Team& team = context_.team;
  const std::size_t workers = thread_count(context_.threads);
  rules_ = &rules;
  keeps_text_ = keeps_text;
  while (parsers_.size() < workers) parsers_.emplace_back(rules, options_.missing);
  store_ = std::make_unique<EntryStore>();
  if (files_.size() == 1) {
    parse_file(0, team, 0, workers);
    return;
  }

  // With many files, each thread takes whole ones, so that they also unpack side by side.
  const std::vector<std::size_t> own = own_files();
  const std::size_t lanes = own.size() >= 2 * workers ? workers : 1;
  std::vector<std::exception_ptr> errors(own.size());
  std::atomic<std::size_t> next = 0;
  const auto take_files = [&](std::size_t lane) {
    for (std::size_t n = next++; n < own.size(); n = next++) {
      try {
        parse_file(own[n], Team::alone(), lane, workers / lanes);
      } catch (const InputError&) {
        errors[n] = std::current_exception();
        next = own.size();
      }
    }
  };
  parallel_for(lanes, static_cast<int>(lanes), take_files);
  together(team, [&] {
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  });

  std::vector<ChunkStart> starts;
  for (const std::size_t file : own) {
    for (const std::size_t line : std::exchange(first_lines_[file], {}))
      starts.push_back({file, line});
  }
  for (const auto [file, line] : joined<ChunkStart>(team, starts))
    first_lines_[file].push_back(line);
}

void TableParts::parse_file(std::size_t file, Team& team, std::size_t first_parser,
                            std::size_t parsers) {
  const bool is_first = file == first_;
  const std::unique_ptr<ByteSource> source =
      is_first ? std::move(opened_) : std::make_unique<ByteSource>(files_[file], options_.encoding);
  const TableFormat format =
      is_first ? format_ : peek_format(*source, format_.needs_value, options_, &format_);
  if (format.declaration && files_.size() > 1)
    throw InputError(source->name() + ": a file that declares its shape cannot be one of several");
  Part& part = parts_[file];
  part.skipped = team.leads() ? format.skipped : Skipped();
  part.readers = source->readers();
  part.is_like_the_first =
      !format.has_rows ||
      (format.header == format_.header && format.separator == format_.separator &&
       (format.decimal_mark == ',') == (format_.decimal_mark == ','));
  const bool copies = keeps_text_ && context_.team.size() == 1;
  if (copies && is_first) source->copy_to(part.text);
  source->skip(format.skipped_bytes);
  if (copies && !is_first) source->copy_to(part.text);

  bool has_begun = false;
  const auto begin = [&] {
    // Only a rank's range of a single file may have to be read again.
    if (std::exchange(has_begun, true)) {
      parsers_.clear();
      while (parsers_.size() < parsers) parsers_.emplace_back(*rules_, options_.missing);
      store_ = std::make_unique<EntryStore>();
    }
    for (std::size_t n = 0; n < parsers; ++n) parsers_[first_parser + n].begin_file(format, file);
  };
  const auto parse = [&](std::size_t worker, const Chunk& chunk) {
    TableParser& parser = parsers_[first_parser + worker];
    Parsed parsed = parser.parse(chunk);
    if (parsed.fault.empty())
      store_->add(file << 32 | chunk.number, first_parser + worker, parser.entries());
    return parsed;
  };
  ChunkLines lines = naming_faults(*source, [&] {
    return read_own_chunks(team, *source,
                           {kMaxLineBytes, format.separator, format.skipped_lines + 1}, parsers,
                           begin, parse);
  });
  first_lines_[file] = std::move(lines.first_lines);
  if (files_.size() == 1) first_chunk_ = lines.first_chunk;
}

std::string TableParts::where(Place place) const {
  const fs::path& path = files_[place.file];
  return fmt::format("{}:{}", path == "-" ? "standard input" : path.string(),
                     first_lines_[place.file][place.chunk] + place.line);
}

Skipped TableParts::skipped() const {
  Skipped own;
  for (const Part& part : parts_) own += part.skipped;
  for (const TableParser& parser : parsers_) own += parser.skipped();
  Skipped all;
  for (const Skipped& of_rank : joined<Skipped>(context_.team, {&own, 1})) all += of_rank;
  return all;
}

fs::perms TableParts::readers() const {
  fs::perms own = fs::perms::all;
  for (const Part& part : parts_) own &= part.readers;
  for (const fs::perms of_rank : joined<fs::perms>(context_.team, {&own, 1})) own &= of_rank;
  return own;
}

Buffer<char> TableParts::take_text() {
  Team& team = context_.team;
  const bool differ = !std::ranges::all_of(parts_, &Part::is_like_the_first);
  if (!keeps_text_ || on_any_rank(team, differ) || !team.leads()) return {};
  // In a team, no rank has seen all of it.
  for (std::size_t file = first_; team.size() > 1 && file < files_.size(); ++file) {
    ByteSource source(files_[file], options_.encoding);
    if (file != first_) source.skip(peek_format(source, true, options_, &format_).skipped_bytes);
    source.copy_to(parts_[file].text);
    source.pass_over(SIZE_MAX);
  }
  Buffer<char> text = std::move(parts_[first_].text);
  for (Part& part : std::span(parts_).subspan(first_ + 1)) {
    if (!text.empty() && !is_line_end(text.back())) text.push_back('\n');
    const Buffer<char> more = std::move(part.text);
    append(text, {more.data(), more.size()});
  }
  return text;
}

}  // namespace tenfill
