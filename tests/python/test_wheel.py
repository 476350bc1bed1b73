"""The wheel, installed with its `cuda` extra in an environment that is not activated."""

import ctypes.util
import json
import sys
import unittest
from pathlib import Path

import tenfill
from program import FolderTest


@unittest.skipIf(
    ctypes.util.find_library("cublas") == "libcublas.so.12", "the system's cuBLAS 12 comes first"
)
class PipsCublas(FolderTest):
    def assert_is_pips(self, devices):
        file = Path(devices[-1]["cublas"])
        self.assertTrue(file.is_relative_to(Path(sys.prefix).resolve()), file)
        self.assertEqual(file.parts[-4:], ("nvidia", "cublas", "lib", "libcublas.so.12"))

    def test_the_module_finds_it(self):
        self.assert_is_pips(tenfill.devices())

    def test_the_command_finds_it(self):
        self.assert_is_pips(json.loads(self.run_program("devices --json"))["devices"])
