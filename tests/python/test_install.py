"""The installed library, as a separate CMake project uses it."""

import os
import subprocess
from unittest import mock

from program import ROOT, FolderTest, examples


class Installed(FolderTest):
    def cmake(self, *arguments):
        command = ["cmake", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_the_example_of_the_docs_builds_and_runs(self):
        (self.folder / "CMakeLists.txt").write_text(*examples("cpp.md", "cmake"))
        (self.folder / "main.cpp").write_text(*examples("cpp.md", "cpp"))
        # The release script leaves this unset, and so tests what the .deb installed.
        build = os.environ.get("TENFILL_BUILD")
        steps = [("--install", build, "--prefix", "usr")] if build else []
        steps += [("-B", "out", f"-DCMAKE_PREFIX_PATH={self.folder}/usr"), ("--build", "out")]
        for step in steps:
            done = self.cmake(*step)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        example = self.folder / "out" / "example"
        self.run_program("generate -o data.tns --shape 9x20x6")
        printed = subprocess.check_output([example, "data.tns"], cwd=self.folder, text=True)
        (self.folder / "cell.txt").write_text("1 2 3\n")
        expected = self.run_program("predict model.npz cell.txt").splitlines()[1].split(",")[3]
        self.assertAlmostEqual(float(printed.split()[-1]) / float(expected), 1, 4)

        refused = subprocess.run([example, "absent.tns"], capture_output=True, text=True)
        self.assertEqual((refused.returncode, refused.stderr[:10]), (2, "absent.tns"))

    def test_missing_dependencies_are_named_by_their_packages(self):
        hidden = (f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("hwy", "TBB"))
        done = self.cmake("-S", ROOT, "-B", "out", "-DTENFILL_CUDA=OFF", *hidden)
        self.assertIn("apt-get install libhwy-dev libtbb-dev", done.stderr)

    def test_an_include_against_the_layers_is_refused(self):
        check = ("-DROOT=" + str(self.folder), "-P", ROOT / "tools/cmake/check_layers.cmake")
        (self.folder / "host" / "model").mkdir(parents=True)
        for header, status in (("data/labels.hpp", 0), ("fit/fit.hpp", 1), ("../io/ids.hpp", 1)):
            (self.folder / "host/model/top.cpp").write_text(f'#include "{header}"\n')
            done = self.cmake(*check)
            self.assertEqual((done.returncode, header in done.stderr), (status, status == 1))

    def test_an_nvcc_that_will_not_do_gives_a_cpu_build_and_says_so(self):
        nvcc = self.folder / "nvcc"
        for version, cause in (("11.8", "is of CUDA 11.8"), ("12.0", "cannot compile a test")):
            nvcc.write_text(f"#!/bin/sh\necho Cuda compilation tools, release {version}, V0\n")
            nvcc.chmod(0o755)
            with mock.patch.dict(os.environ, CUDACXX=str(nvcc)):
                done = self.cmake("-S", ROOT, "-B", "out", "-DTENFILL_TESTS=OFF")
            said = " ".join(done.stderr.split())
            self.assertEqual(done.returncode, 0, said)
            self.assertRegex(said, f"{cause}.* built for the CPU alone")
            self.assertFalse((self.folder / "out" / "kernels" / "cuda").exists())
