// Where cuBLAS is looked for, in each of the ways that tenfill and it are installed.

#include <gmock/gmock.h>

#include "cuda/cublas_library.hpp"
#include "support/temp_dir.hpp"

namespace tenfill {
namespace {

using testing::Contains;
using testing::Not;

class CublasFolders : public testing::Test {
 protected:
  /// Makes the folder.
  std::filesystem::path made(const std::string& name) const {
    create_directories(root_ / name);
    return root_ / name;
  }

 private:
  TempDir root_;
};

TEST_F(CublasFolders, TheModuleAndTheCommandFindPipsAndCondasInTheirOwnEnvironment) {
  const auto packages = made("env/lib/python3.12/site-packages");
  // auditwheel moves the command from bin to the last of these.
  for (const auto& own_file : {packages / "tenfill/_core.so", made("env/bin") / "tenfill",
                               packages / "tenfill.scripts/tenfill"}) {
    const auto folders = cuda::cublas_folders({own_file}, "");
    EXPECT_THAT(folders, Contains(packages / "nvidia/cublas/lib"));
    EXPECT_THAT(folders, Contains(packages / "nvidia/cu13/lib"));
    EXPECT_THAT(folders, Contains(made("env/lib")));
  }
}

TEST_F(CublasFolders, AProgramFromElsewhereFindsThoseOfThePathAfterItsOwn) {
  const auto pips = made("local/lib/python3.11/dist-packages/nvidia/cublas/lib");
  const auto folders =
      cuda::cublas_folders({made("bundle/bin") / "tenfill"},
                           made("local/bin").string() + ":" + made("cuda/bin").string() + "/");
  EXPECT_THAT(folders, Contains(made("cuda/lib64")));
  ASSERT_THAT(folders, Contains(pips));
  EXPECT_LT(std::ranges::find(folders, made("bundle/lib")), std::ranges::find(folders, pips));
}

TEST_F(CublasFolders, NeitherASharedFolderNorTheCurrentOneIsSearched) {
  permissions(made("shared"), std::filesystem::perms::all | std::filesystem::perms::sticky_bit);
  const auto folders = cuda::cublas_folders({made("shared/bin") / "tenfill", ""}, ".::./bin:bin");
  EXPECT_THAT(folders, Not(Contains(made("shared/lib"))));
  EXPECT_EQ(folders, cuda::cublas_folders({}, ""));
}

}  // namespace
}  // namespace tenfill
