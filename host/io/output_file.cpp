#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdio>

#include "io/fault.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot write: {}", path.string(), cause));
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// /dev/stdout leads to such a link. Replacing the file behind it would undo the shell's `>>`.
bool is_own_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) && fs::equivalent(folder_of(path), "/proc/self/fd", ignored);
}

/// The links must not form a loop. The last may name a file that is yet to be made.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored) && !is_own_descriptor(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// The temporary files of the writes that are under way, where a signal handler can find them.
std::array<std::atomic<const char*>, 16> temporary_files;

/// Puts `to` in the first place that has `from`. With more writes at once, one goes unlisted.
void relist(const char* from, const char* to) {
  for (std::atomic<const char*>& place : temporary_files) {
    if (const char* expected = from; place.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void remove_temporary_files() noexcept {
  for (const std::atomic<const char*>& place : temporary_files) {
    if (const char* const name = place) unlink(name);
  }
}

bool is_written_directly(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  return !error && (is_other(status) || is_own_descriptor(follow_links(path)));
}

OutputFile::OutputFile(const fs::path& path, bool replace, Readers readers)
    : most_permissions_(static_cast<mode_t>(readers)), path_(path), target_(path) {
  if (path.empty()) throw InputError("the name of the output file is empty");
  if (replace) {
    open_target();
  } else {
    open_temporary();
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  forget_temporary();
}

void OutputFile::forget_temporary() {
  relist(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::open_target() {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) refuse(path_, errno_text());
  if (exists && S_ISDIR(old.st_mode)) refuse(path_, "it is a folder");
  target_ = follow_links(path_);

  if (is_own_descriptor(target_)) {
    file_ = Descriptor(fcntl(std::stoi(target_.filename()), F_DUPFD_CLOEXEC, 0));
    if ((fcntl(file_.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) refuse(path_, "it is an input");
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // Renaming would ignore the old file's permissions.
    if (exists && access(target_.c_str(), W_OK) != 0) refuse(path_, errno_text());
    open_temporary();
    if (exists) fchmod(file_.get(), old.st_mode & ACCESSPERMS & most_permissions_);
  }
  if (!file_.is_open()) refuse(path_, errno_text());
}

// Not mkstemp, whose files are private whatever the umask.
void OutputFile::open_temporary() {
  static std::atomic<unsigned> count = 0;
  while (!file_.is_open()) {
    temporary_ = folder_of(target_) / fmt::format(".tenfill-{}-{}.tmp", getpid(), count++);
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            0666 & most_permissions_));
    if (!file_.is_open() && errno != EEXIST) {
      refuse(path_, errno == ENOENT ? "its folder does not exist" : errno_text());
    }
  }
  relist(nullptr, temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

std::int64_t OutputFile::seek(std::int64_t offset, int whence) {
  const off_t place = lseek(file_.get(), offset, whence);
  if (place < 0) fail();
  return place;
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(file_.get()) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  forget_temporary();
  sync_folder();
}

bool OutputFile::commit_as_new(const fs::path& path) {
  if (fsync(file_.get()) != 0) fail();
  if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) {
    forget_temporary();
  } else if (errno != EINVAL || link(temporary_.c_str(), path.c_str()) != 0) {  // NFS needs link.
    if (errno == EEXIST) return false;
    refuse(path, errno_text());
  }
  sync_folder();
  return true;
}

/// Makes the new name durable. The file is in place by now, so a failure is not an error.
void OutputFile::sync_folder() const {
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.get());
}

void OutputFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), path_.string() + ": cannot write");
}

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_fifo(path, ignored)) {
    OutputFile::replacing(path);
  } else if (access(path.c_str(), W_OK) != 0) {  // Opening and closing it would end its reader.
    refuse(path, errno_text());
  }
}

void write_file(std::string_view bytes, const std::filesystem::path& path) {
  OutputFile file = OutputFile::replacing(path);
  file.write(bytes);
  file.commit();
}

}  // namespace tenfill
