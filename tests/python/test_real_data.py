"""Whole fits on the fixed splits of real data sets."""

import gzip
import json
import subprocess
import sys

import numpy as np
from program import SHARED, ProgramTest, gaps_of


class RealData(ProgramTest):
    def unpack(self, name):
        subprocess.check_call([sys.executable, SHARED / "data" / "unpack.py", self.folder, name])

    def fit(self, name, options=""):
        self.unpack(name)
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

    def test_the_default_keeps_its_accuracy(self):
        for name, measured in (
            ("birmingham_parking", 11),
            ("hangzhou_metro", 23.2),
            ("hflights_airtime", 3.93),
            ("movietweetings", 1.527),
        ):
            with self.subTest(name):
                reports = [self.fit(name, f"--device cpu --seed {seed}") for seed in range(3)]
                errors = [report["test"]["rmse"] for report in reports]
                self.assertLess(np.median(errors), 1.04 * measured)

    def test_an_update_is_as_good_as_a_fresh_fit_on_old_and_new_slots(self):
        self.unpack("birmingham_parking")
        self.run_program("train birmingham_parking.train.tns -o fresh.npz")
        for last_old in (10, 16):
            for part in ("train", "test"):
                rows = np.loadtxt(self.folder / f"birmingham_parking.{part}.tns")
                np.savetxt(self.folder / f"old.{part}", rows[rows[:, 2] <= last_old], "%g")
                np.savetxt(self.folder / f"new.{part}", rows[rows[:, 2] > last_old], "%g")
            self.train("old.train")
            self.train("new.train --from model.npz")
            for part in ("old", "new"):
                updated, fresh = (
                    json.loads(self.run_program(f"eval {model}.npz {part}.test --json"))["rmse"]
                    for model in ("model", "fresh")
                )
                with self.subTest(last_old=last_old, part=part):
                    self.assertLess(updated, 1.1 * fresh)


class AnyShape(ProgramTest):
    """Data of two and of four ids, and signed ones, just as they are."""

    def test_arrays_train_predict_and_fill(self):
        for name, most in (
            ("il2.point20", 0.031),
            ("serology.point20", 0.59),
            ("etth1.point10", 0.17),
        ):
            with self.subTest(name):
                given, truth = gaps_of(name)
                np.save(self.folder / "given.npy", given)
                self.train("given.npy")
                self.run_program("fill model.npz -o filled.npy")
                filled = np.load(self.folder / "filled.npy")
                seen = ~np.isnan(given)
                np.testing.assert_array_equal(filled[seen], given[seen].astype(np.float32))
                self.assertLess(np.sqrt(np.nanmean((filled - truth) ** 2)), most)

                cells = np.argwhere(~np.isnan(truth))[:50]
                np.savetxt(self.folder / "cells", cells, "%d")
                lines = self.run_program("predict model.npz cells").splitlines()[1:]
                predicted = np.float32([line.split(",")[-2] for line in lines])
                np.testing.assert_array_equal(predicted, filled[tuple(cells.T)])

    def test_a_matrix_of_ratings(self):
        train, test = (SHARED / "data" / f"douban.{part}.csv.gz" for part in ("train", "test"))
        self.assertLess(self.train(f"{train} --test {test}")["test"]["rmse"], 0.74)
        self.run_program("fill model.npz -o filled.npy")
        filled = np.load(self.folder / "filled.npy")
        self.assertEqual((filled.ndim, filled.min(), filled.max()), (2, 1, 5))
        self.assertEqual(len(self.run_program(f"predict model.npz {test}").splitlines()), 13690)


class Gaps(ProgramTest):
    def test_whole_days_and_blackouts_are_filled_well_and_scored_honestly(self):
        for name, most_mae in (
            ("hangzhou.nm30", 18.5),
            ("hangzhou.bm30", 15.5),
            ("aqi36.standard", 12),
        ):
            with self.subTest(name):
                given, truth = gaps_of(name)
                np.save(self.folder / "given.npy", given)
                report = self.train("given.npy")
                self.run_program("fill model.npz -o filled.npy")
                mae = np.nanmean(np.abs(np.load(self.folder / "filled.npy") - truth))
                self.assertLess(mae, most_mae)
                self.assertLess(abs(np.log(report["test"]["mae"] / mae)), np.log(1.3))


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
        self.assertEqual(clean["ids_2"][-1], "2011-12-31")
        self.assertTrue(clean == model(date="{m}/{d}/{y}", start="Flights, 2011\n\n", end="\r\n"))
        self.assertTrue(clean == model(";", "{d}.{m}.{y} 00:00", ",", "\ufeff"))


class WideTable(ProgramTest):
    def test_aqi36_comes_back_as_it_was_without_its_gaps(self):
        holed, _ = gaps_of("aqi36.standard")
        hours = np.datetime64("2014-05-01T01", "s") + 3600 * np.arange(holed.shape[1])
        rows = [["datetime", *(f"0010{n + 1:02}" for n in range(len(holed)))]]
        for hour, values in zip(hours, holed.T, strict=True):
            time = str(hour).replace("-", "/").replace("T", " ")
            rows.append([time, *("" if np.isnan(value) else str(value) for value in values)])
        (self.folder / "pm25.csv").write_text("".join(",".join(row) + "\n" for row in rows))

        self.train("pm25.csv")
        filled = np.array(
            [line.split(",") for line in self.run_program("fill model.npz").splitlines()]
        )
        given = np.array(rows) != ""
        self.assertTrue((filled[given] == np.array(rows)[given]).all())
        self.assertEqual(np.isfinite(filled[~given].astype(float)).sum(), np.isnan(holed).sum())


class OnTheEmulator(RealData):
    def test_a_whole_fit_scores_within_one_percent_of_the_cpu(self):
        cpu = self.fit("birmingham_parking", "--solver nag --device cpu")["test"]["rmse"]
        for path in ("tables", "entries"):
            report = self.fit("birmingham_parking", f"--solver nag --device cuda --path {path}")
            self.assertEqual(report["device"], "cuda:0")
            self.assertAlmostEqual(report["test"]["rmse"], cpu, delta=0.01 * cpu)
