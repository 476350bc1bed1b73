#pragma once

#include <sys/types.h>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "io/descriptor.hpp"

namespace tenfill {

/// Whether the path leads to a device, a pipe or an open descriptor, such as standard output.
bool is_written_directly(const std::filesystem::path& path);

/// A file that appears whole or not at all: the bytes go to a temporary file in the same folder,
/// which takes its name once they are on the disk. A path that cannot be written throws InputError,
/// and a failed write std::system_error.
class OutputFile {
 public:
  /// The file gets no permission beyond these, whatever the umask and the old file allow.
  using Readers = std::filesystem::perms;

  /// For `commit`. Symbolic links are followed; a device, a pipe or standard output is written to
  /// directly.
  static OutputFile replacing(const std::filesystem::path& path, Readers readers = Readers::all) {
    return {path, true, readers};
  }

  /// For `commit_as_new`, under any name in the folder of `path`.
  static OutputFile beside(const std::filesystem::path& path, Readers readers = Readers::all) {
    return {path, false, readers};
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// False where the bytes go out directly.
  bool can_seek() const { return !temporary_.empty(); }

  /// Moves to where the next bytes go, as `lseek` does, and returns that place.
  std::int64_t seek(std::int64_t offset, int whence);

  void commit();

  /// Takes the name `path` and returns true, unless something has that name already.
  bool commit_as_new(const std::filesystem::path& path);

 private:
  OutputFile(const std::filesystem::path& path, bool replace, Readers readers);

  void open_target();
  void open_temporary();
  void forget_temporary();
  void sync_folder() const;
  [[noreturn]] void fail() const;

  mode_t most_permissions_;
  std::filesystem::path path_;       ///< As the caller gave it.
  std::filesystem::path target_;     ///< At the end of its links.
  std::filesystem::path temporary_;  ///< Empty if there is none to remove.
  Descriptor file_;
};

}  // namespace tenfill
