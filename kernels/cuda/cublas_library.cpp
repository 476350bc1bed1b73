#include "cuda/cublas_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "tenfill/error.hpp"

namespace tenfill::cuda {
namespace {

namespace fs = std::filesystem;

/// What is in a folder, in order of name; nothing if it cannot be read.
std::vector<fs::path> children(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> found(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(found);
  return found;
}

/// Loading a library runs its code, so a folder such as /tmp, which the sticky bit marks as one
/// that all users add to, is no installation.
bool is_private_folder(const fs::path& folder) {
  std::error_code ignored;
  const fs::file_status status = fs::status(folder, ignored);
  return folder.is_absolute() && is_directory(status) &&
         (status.permissions() & fs::perms::sticky_bit) == fs::perms::none;
}

/// `root` is a prefix, with `bin` and `lib` in it, or a folder of Python packages.
void add_folders(const fs::path& root, std::vector<fs::path>& folders) {
  if (!is_private_folder(root)) return;
  const auto add_pips = [&](const fs::path& packages) {
    for (const char* name : {"cublas", "cu13"})
      folders.push_back(packages / "nvidia" / name / "lib");
  };
  add_pips(root);
  for (const fs::path& python : children(root / "lib")) {
    if (!python.filename().string().starts_with("python")) continue;
    for (const char* name : {"site-packages", "dist-packages"}) add_pips(python / name);
  }
  folders.insert(folders.end(), {root / "lib", root / "lib64"});
  // In a conda environment, the packages are in lib/pythonX.Y/site-packages.
  if (root.filename() == "site-packages") folders.push_back(root.parent_path().parent_path());
}

/// The Python module or shared library that this code is in, if it is in one, and the program.
std::vector<fs::path> running_files() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(running_files), &symbol, reinterpret_cast<void**>(&module),
          RTLD_DL_LINKMAP);
  std::error_code ignored;
  return {fs::canonical(module->l_name, ignored), fs::canonical("/proc/self/exe", ignored)};
}

/// What to give the loader, in order. A bare name comes first, since that finds a copy which the
/// process has loaded already, such as PyTorch's, and two copies of one version do not mix.
std::vector<fs::path> candidates() {
  if (const char* named = std::getenv("TENFILL_CUBLAS"); named != nullptr && *named != '\0')
    return {named};
  const char* search_path = std::getenv("PATH");
  const std::vector<fs::path> folders =
      cublas_folders(running_files(), search_path != nullptr ? search_path : "");
  std::vector<fs::path> files;
  for (const char* name : {TENFILL_CUBLAS_LIBRARY, "libcublas.so.12", "libcublas.so.13"}) {
    files.emplace_back(name);
    for (const fs::path& folder : folders) {
      if (std::error_code ignored; exists(folder / name, ignored)) files.push_back(folder / name);
    }
  }
  return files;
}

[[noreturn]] void refuse_cublas(std::string_view cause) {
  throw DeviceError(fmt::format(
      "cuBLAS cannot be loaded ({}); install it with 'pip install nvidia-cublas-cu12', name its "
      "file in TENFILL_CUBLAS, or use --path entries",
      cause));
}

void* open_cublas() {
  std::string cause;
  for (const fs::path& file : candidates()) {
    if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    // That a file is there and does not load says more than that a name was not found.
    if (cause.empty() || file.is_absolute()) cause = dlerror();
  }
  refuse_cublas(cause);
}

CublasLibrary load_cublas() {
  void* handle = open_cublas();
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    if (function == nullptr) refuse_cublas(dlerror());
  };
  const link_map* module = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&module));
  CublasLibrary library = {module->l_name};
  find(library.create, "cublasCreate_v2");
  find(library.set_stream, "cublasSetStream_v2");
  find(library.set_workspace, "cublasSetWorkspace_v2");
  find(library.multiply, "cublasSgemmStridedBatched");
  find(library.status_text, "cublasGetStatusString");
  return library;
}

}  // namespace

const CublasLibrary& cublas_library() {
  static const CublasLibrary library = load_cublas();
  return library;
}

std::vector<fs::path> cublas_folders(const std::vector<fs::path>& own_files,
                                     std::string_view search_path) {
  std::vector<fs::path> folders;
  for (const fs::path& file : own_files) add_folders(file.parent_path().parent_path(), folders);
  for (const auto part : std::views::split(search_path, ':')) {
    const fs::path programs = fs::path(part.begin(), part.end()) / "";
    add_folders(programs.parent_path().parent_path(), folders);
  }
  add_folders("/usr/local/cuda", folders);
  return folders;
}

}  // namespace tenfill::cuda
