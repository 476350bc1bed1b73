#include "io/zip_archive.hpp"

#include <zip.h>

#include <exception>
#include <fstream>
#include <new>

#include "io/fault.hpp"
#include "io/unpack.hpp"

namespace tenfill {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

constexpr zip_uint16_t kFirstDosDate = (1 << 5) | 1;  // 1980-01-01

/// By itself, libzip can fail to write an archive only for lack of memory.
void require(bool success) {
  if (!success) throw std::bad_alloc();
}

using Serve = std::function<zip_int64_t(zip_source_cmd_t, void* data, zip_uint64_t size)>;

/// A source that passes libzip's commands to `serve`. What that throws waits in `error`.
Source make_source(Serve serve, std::exception_ptr& error) {
  struct State {
    Serve serve;
    std::exception_ptr& error;
  };
  const auto call = [](void* pointer, void* data, zip_uint64_t size,
                       zip_source_cmd_t command) -> zip_int64_t {
    auto* state = static_cast<State*>(pointer);
    if (command == ZIP_SOURCE_FREE) {
      delete state;
      return 0;
    }
    if (command == ZIP_SOURCE_ERROR) {
      const zip_error_t cause = {.zip_err = ZIP_ER_INTERNAL};
      return zip_error_to_data(&cause, data, size);
    }
    try {
      return state->serve(command, data, size);
    } catch (...) {
      state->error = std::current_exception();
      return -1;
    }
  };
  Source source(zip_source_function_create(call, new State{std::move(serve), error}, nullptr),
                zip_source_free);
  require(source != nullptr);
  return source;
}

Serve serve_member(const ZipMember& member) {
  return [&member, unread = std::string_view(member.bytes), to_come = member.streamed_size](
             zip_source_cmd_t command, void* data, zip_uint64_t size) mutable -> zip_int64_t {
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_STAT) {
      auto* stated = static_cast<zip_stat_t*>(data);
      stated->size = member.bytes.size() + member.streamed_size;
      stated->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    if (command != ZIP_SOURCE_READ) return 0;
    if (unread.empty() && to_come > 0) to_come -= (unread = member.stream()).size();
    const std::size_t count = unread.copy(static_cast<char*>(data), size);
    unread.remove_prefix(count);
    return static_cast<zip_int64_t>(count);
  };
}

/// libzip hands over 8 KB at a time, which would take as many system calls.
Serve serve_output(OutputFile& file) {
  constexpr std::size_t kWrittenAtOnce = 1 << 19;
  return [&file, block = std::string()](zip_source_cmd_t command, void* data,
                                        zip_uint64_t size) mutable -> zip_int64_t {
    if (command == ZIP_SOURCE_WRITE) block.append(static_cast<const char*>(data), size);
    if (command != ZIP_SOURCE_WRITE || block.size() >= kWrittenAtOnce) {
      file.write(block);
      block.clear();
    }
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_WRITABLE;
    if (command == ZIP_SOURCE_STAT) return sizeof(zip_stat_t);
    if (command == ZIP_SOURCE_TELL_WRITE) return file.seek(0, SEEK_CUR);
    if (command == ZIP_SOURCE_SEEK_WRITE) {
      const auto* place = static_cast<const zip_source_args_seek_t*>(data);
      file.seek(place->offset, place->whence);
    }
    return command == ZIP_SOURCE_WRITE ? static_cast<zip_int64_t>(size) : 0;
  };
}

void add_member(zip_t* archive, const ZipMember& member, std::exception_ptr& error) {
  zip_source_t* source = make_source(serve_member(member), error).release();
  const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  require(index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_dostime(archive, index, 0, kFirstDosDate, 0) == 0);
}

void write_members(std::span<const ZipMember> members, const Source& target,
                   std::exception_ptr& error) {
  Archive archive(zip_open_from_source(target.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  require(archive != nullptr);
  zip_source_keep(target.get());  // The archive took over the first reference.
  for (const ZipMember& member : members) add_member(archive.get(), member, error);
  zip_t* const closing = archive.release();
  if (zip_close(closing) == 0) return;
  zip_discard(closing);
  if (error) std::rethrow_exception(error);
  throw std::bad_alloc();
}

std::string why_not_open(const std::filesystem::path& path, int code) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return error.message();
  if (is_directory(status)) return "a folder, not a file";
  if (!is_regular_file(status)) return "an .npz archive must be a file, not a pipe or a device";

  std::ifstream file(path, std::ios::binary);
  if (!file) return errno_text();
  if (file.get() != 'P' || file.get() != 'K') return "not a tenfill model: it is no .npz archive";
  zip_error_t cause;
  zip_error_init_with_code(&cause, code);
  std::string text =
      fmt::format("the archive is damaged or cut off ({})", zip_error_strerror(&cause));
  zip_error_fini(&cause);
  return text;
}

}  // namespace

std::string pack_zip(std::span<const ZipMember> members) {
  const Source memory(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  require(memory != nullptr);
  std::exception_ptr error;
  write_members(members, memory, error);

  zip_stat_t written;
  require(zip_source_stat(memory.get(), &written) == 0 && zip_source_open(memory.get()) == 0);
  std::string bytes(written.size, '\0');
  require(zip_source_read(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

void write_zip(std::span<const ZipMember> members, OutputFile& file) {
  if (!file.can_seek()) {
    file.write(pack_zip(members));
    return;
  }
  std::exception_ptr error;
  write_members(members, make_source(serve_output(file), error), error);
}

ZipReader::ZipReader(const std::filesystem::path& path) : archive_(nullptr, zip_discard) {
  int code = ZIP_ER_OK;
  archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
  if (!archive_) throw Fault(why_not_open(path, code));
  bytes_ = file_size(path);
}

bool ZipReader::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

std::vector<std::string> ZipReader::names() const {
  std::vector<std::string> names;
  for (zip_int64_t n = 0; n < zip_get_num_entries(archive_.get(), 0); ++n) {
    if (const char* name = zip_get_name(archive_.get(), n, 0)) names.emplace_back(name);
  }
  return names;
}

std::size_t ZipReader::size_of(const std::string& name) const {
  zip_stat_t stated;
  return zip_stat(archive_.get(), name.c_str(), 0, &stated) == 0 ? stated.size : 0;
}

ZipReader::Read ZipReader::open(const std::string& name) const {
  const auto damaged = [](const char* cause) {
    return Fault(fmt::format("is damaged ({})", cause));
  };
  zip_file_t* file = zip_fopen(archive_.get(), name.c_str(), 0);
  if (file == nullptr) throw damaged(zip_strerror(archive_.get()));
  const std::shared_ptr<zip_file_t> member(file, zip_fclose);
  if (const std::string cause = why_not_unpack(bytes_, size_of(name)); !cause.empty())
    throw Fault(cause);

  return [member, damaged, left = size_of(name)](std::span<char> out) mutable {
    std::size_t filled = 0;
    while (filled < out.size()) {
      const zip_int64_t count = zip_fread(member.get(), &out[filled], out.size() - filled);
      if (count < 0) throw damaged(zip_file_strerror(member.get()));
      if (count == 0) break;
      filled += count;
    }
    if (filled > left) throw damaged("it is longer than it says");
    left -= filled;
    return filled;
  };
}

Buffer<char> ZipReader::read(const std::string& name) const {
  constexpr std::size_t kWrittenAtOnce = 1 << 20;
  const Read read_some = open(name);
  // The stated size is trusted only as far as the file could hold it.
  Buffer<char> bytes(std::min(size_of(name), bytes_) + 1);
  std::size_t filled = read_some(bytes);
  while (filled == bytes.size()) {
    bytes.resize(filled + kWrittenAtOnce);
    filled += read_some(std::span(bytes).subspan(filled));
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace tenfill
