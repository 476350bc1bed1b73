"""The bundle's check, with the emulator for a GPU, and scripts for the programs that need one."""

import os
import shutil
import subprocess
from pathlib import Path

from program import ROOT, FolderTest

# A line of `ncu --csv`, for a kernel and its nanoseconds.
PROFILE_LINE = (
    '"0","1","tenfill","host","<unnamed>::{}(int)","1","7","gpu__time_duration.sum","ns","{}"'
)


class Check(FolderTest):
    def setUp(self):
        super().setUp()
        self.programs = self.folder / "bundle" / "bin"
        self.programs.mkdir(parents=True)
        shutil.copy(ROOT / "tools" / "check-bundle", self.programs.parent / "check")
        emulated = Path(os.environ["TENFILL_PROGRAM"])
        (self.programs / "tenfill").symlink_to(emulated)
        (self.programs / "bench_gpu").symlink_to(emulated.with_name("bench_gpu_emulated"))
        self.logs = self.folder / "my logs"

    def script(self, name, text):
        (self.programs / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.programs / name).chmod(0o755)

    def check(self, *arguments):
        command = [self.programs.parent / "check", "--tiny", "--logs", self.logs, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def results(self):
        lines = (self.logs / "summary.txt").read_text().splitlines()
        return dict(line.split()[:2] for line in lines)

    def test_every_step_runs_after_one_has_failed(self):
        self.script("conformance_cuda", "echo a wrong sum; exit 1")
        self.script("conformance_cpu", "true")
        self.script("compute-sanitizer", "true")
        self.script("python3", "false")
        # It runs the command that follows its options, and reports two calls of one kernel.
        calls = "".join(f"; echo '{PROFILE_LINE.format('k', ns)}'" for ns in ("12,000", "3,000"))
        self.script("ncu", f'set -e; shift 7; "$@"{calls}')
        done = self.check()
        results = self.results()
        self.assertEqual(done.returncode, 1)
        self.assertEqual(list(results)[:3], ["devices", "gpu-conformance", "dense-default"])
        self.assertEqual(results.pop("gpu-conformance"), "FAILED")
        self.assertEqual(results.pop("pytorch"), "skipped:")
        self.assertEqual(set(results.values()), {"passed"}, done.stderr)
        self.assertLessEqual({"sparse-default", "initcheck", "cpu-train"}, set(results))
        self.assertEqual((self.logs / "gpu-conformance.log").read_text(), "a wrong sum\n")
        for figure in (
            "correction  ",
            "start_seconds",
            "GPU factor",
            "at 32 columns",
            "12.0 us at most,    2 calls",
        ):
            self.assertIn(figure, done.stdout)

    def test_steps_can_be_chosen_and_share_their_time(self):
        self.script("conformance_cuda", "exec sleep 60")
        self.assertEqual(self.check("--steps", "conformance", "--seconds", "2").returncode, 1)
        self.assertEqual(self.results(), {"gpu-conformance": "TIMED", "cpu-conformance": "NOT"})
        self.assertEqual(self.check("--steps", "devices").returncode, 0)
        self.assertEqual(self.results(), {"devices": "passed"})

    def test_a_mistake_in_the_arguments_is_named(self):
        for arguments, cause in (
            (["absent.tns"], "absent.tns cannot be read"),
            (["--steps", "nothing"], "no step matches"),
            (["--seconds"], "needs a value"),
            (["--log"], "unknown option"),
        ):
            done = self.check(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
