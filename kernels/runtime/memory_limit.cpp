#include "runtime/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace tenfill {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// The least limit of a control group and of those above it. "max" and an absent file are none.
double least_limit(const std::filesystem::path& root, std::filesystem::path group,
                   const char* name) {
  double least = kNoLimit;
  for (;; group = group.parent_path()) {
    if (double bytes = 0; std::ifstream(root / group / name) >> bytes)
      least = std::min(least, bytes);
    if (group.empty()) return least;
  }
}

/// Each line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
double control_group_limit() {
  double least = kNoLimit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t slash = line.find(":/");
    if (slash == std::string::npos) continue;
    const std::filesystem::path group =
        std::filesystem::path(line.substr(slash + 1)).relative_path();
    if (line.starts_with("0::")) {
      least = std::min(least, least_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find("memory") < slash) {
      least = std::min(least, least_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

}  // namespace

double machine_memory() {
  static const double bytes = std::min(
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
      control_group_limit());
  return bytes;
}

double address_space_left() {
  // In pages: all that is mapped comes first, and the data sixth.
  std::array<double, 6> pages{};
  std::ifstream sizes("/proc/self/statm");
  for (double& count : pages) sizes >> count;
  const auto left = [](int resource, double used_pages) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kNoLimit;
    return static_cast<double>(limit.rlim_cur) -
           used_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  return std::min(left(RLIMIT_AS, pages[0]), left(RLIMIT_DATA, pages[5]));
}

}  // namespace tenfill
