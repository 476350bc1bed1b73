"""Saved models, opened by NumPy, against the independent float64 version of the method."""

import io
import runpy

import numpy as np
from program import SHARED, ProgramTest


class Oracle(ProgramTest):
    def setUp(self):
        super().setUp()
        self.oracle = runpy.run_path(str(SHARED / "oracle" / "tensor.py"))
        self.run_program("generate -o data.tns --shape 13x70x9 --density 0.4")
        table = np.loadtxt(self.folder / "data.tns")
        table[:, 3] *= 37
        np.savetxt(self.folder / "data.tns", table)
        self.index, self.values = list(table[:, :3].T.astype(int) - 1), table[:, 3]
        self.unit = np.sqrt(np.mean(self.values**2))

    def load(self, unit=1):
        with np.load(self.folder / "model.npz") as file:
            return {name: file[name] / unit ** (1 if name in "abc" else 0.5) for name in "UVWabc"}

    def test_mu_takes_the_steps_of_the_oracle(self):
        for path in ("tables", "entries"):
            options = f"data.tns --solver mu --lambda 0.02 --valid none --test none --path {path}"
            self.train(f"{options} --tol 0 --max-iters 1")
            expected = self.load(self.unit)
            for _ in range(30):
                expected = self.oracle["step"](expected, self.index, self.values / self.unit, 0.02)
            self.train(f"{options} --tol 0 --max-iters 31")
            for name, array in self.load(self.unit).items():
                np.testing.assert_allclose(array, expected[name], rtol=1e-4, err_msg=name)

    def test_the_formula_applies_to_the_saved_arrays(self):
        self.train("data.tns --solver nag")
        printed = io.StringIO(self.run_program("predict model.npz data.tns"))
        predictions = np.loadtxt(printed, delimiter=",", skiprows=1, usecols=3)
        expected = self.oracle["predict"](self.load(), self.index)
        np.testing.assert_allclose(predictions, expected, rtol=1e-5)

    def test_each_model_saves_its_own_terms_and_unknown_ids_take_the_mean_rows(self):
        (self.folder / "queries.tns").write_text("2 3 4\n99 3 4\n")
        for model, names in (("cp", "ABCabc"), ("full", "ABCUVWabc"), ("cp --no-bias", "ABC")):
            self.train(f"data.tns --model {model} --rank 3 --max-iters 5")
            with np.load(self.folder / "model.npz") as file:
                arrays = {name: file[name] for name in file if len(name) == 1}
            self.assertEqual("".join(sorted(arrays)), names)
            printed = io.StringIO(self.run_program("predict model.npz queries.tns"))
            predictions = np.loadtxt(printed, delimiter=",", skiprows=1, usecols=3)
            for first, got in zip((slice(1, 2), slice(None)), predictions, strict=True):
                rows = (first, slice(2, 3), slice(3, 4)) * 3
                u, v, w, a, b, c, x, y, z = (
                    arrays[name][row].mean(axis=0) if name in arrays else np.zeros(1)
                    for name, row in zip("UVWabcABC", rows, strict=True)
                )
                expected = u @ v + u @ w + v @ w + np.sum(a + b + c) + np.sum(x * y * z)
                self.assertAlmostEqual(got / expected, 1, 5)
