"""Whole fits on the fixed splits of real data sets."""

import gzip
import subprocess
import sys

import numpy as np
from program import SHARED, ProgramTest


class RealData(ProgramTest):
    def fit(self, name, options=""):
        subprocess.check_call([sys.executable, SHARED / "data" / "unpack.py", self.folder, name])
        files = f"{name}.train.tns --valid {name}.valid.tns --test {name}.test.tns"
        return self.train(f"{files} {options}")


class OnTheCpu(RealData):
    def test_the_baseline_is_the_known_one_and_the_model_beats_it(self):
        for name, pair_mean, most in (
            ("birmingham_parking", 283.9, 101),
            ("hangzhou_metro", 121.4, 49),
            ("hflights_airtime", 7.372, 4.4),
            ("movietweetings", 1.871, 1.65),
        ):
            with self.subTest(name):
                report = self.fit(name, "--device cpu --solver nag")
                self.assertAlmostEqual(report["baselines"]["pair_mean"]["rmse"] / pair_mean, 1, 3)
                self.assertLess(report["test"]["rmse"], most)

    def test_the_default_is_within_one_percent_of_the_best_peer(self):
        for name, best_peer in (
            ("birmingham_parking", 26.49),
            ("hangzhou_metro", 28.14),
            ("hflights_airtime", 4.190),
            ("movietweetings", 1.526),
        ):
            with self.subTest(name):
                reports = [self.fit(name, f"--device cpu --seed {seed}") for seed in range(3)]
                errors = [report["test"]["rmse"] for report in reports]
                self.assertLess(np.median(errors), 1.01 * best_peer)

    def test_spikes_in_the_validation_entries_do_not_decide_the_weights(self):
        # Here equal weights have the lower validation RMSE, and a test RMSE of 29.6.
        subprocess.check_call(
            [sys.executable, SHARED / "data" / "unpack.py", self.folder, "hangzhou_metro"]
        )
        report = self.train(
            "hangzhou_metro.train.tns --test hangzhou_metro.test.tns --rank 20 --device cpu"
        )
        self.assertLess(report["test"]["rmse"], 28.5)


class Flights(ProgramTest):
    """A raw table with names, dates, repeats and blanks."""

    def test_every_spelling_gives_the_same_model(self):
        with gzip.open(SHARED / "data" / "hflights.csv.gz", "rt") as file:
            header, *rows = (line.rstrip("\n").split(",") for line in file)

        def model(separator=",", date="{y}-{m}-{d}", mark=".", start="", end="\n"):
            lines = [separator.join(header)]
            for *ids, day, minutes in rows:
                spelt = date.format(**dict(zip("ymd", day.split("-"), strict=True)))
                value = minutes and f"{minutes}{mark}5"
                lines.append(separator.join([*ids, spelt, value]))
            (self.folder / "t.csv").write_bytes((start + end.join(lines)).encode())
            self.train("t.csv --columns carrier,dest,date,air_time --max-iters 10")
            with np.load(self.folder / "model.npz") as file:
                return {name: file[name].tolist() for name in file if name != "dates"}

        clean = model()
        self.assertEqual(clean["labels_2"][-1], "2011-12-31")
        self.assertTrue(clean == model(date="{m}/{d}/{y}", start="Flights, 2011\n\n", end="\r\n"))
        self.assertTrue(clean == model(";", "{d}.{m}.{y} 00:00", ",", "\ufeff"))


class OnTheEmulator(RealData):
    def test_a_whole_fit_scores_within_one_percent_of_the_cpu(self):
        cpu = self.fit("birmingham_parking", "--solver nag --device cpu")["test"]["rmse"]
        for path in ("tables", "entries"):
            report = self.fit("birmingham_parking", f"--solver nag --device cuda --path {path}")
            self.assertEqual(report["device"], "cuda:0")
            self.assertAlmostEqual(report["test"]["rmse"], cpu, delta=0.01 * cpu)
