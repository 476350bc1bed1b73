"""Forecasts, updates, intervals, anomalies and rankings, from Python and the command line."""

import copy
import io
import os
import subprocess
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import tenfill

IDS = ["user", "service", "hour"]
START = pd.Timestamp("2024-03-01")


def latencies(hours):
    """A daily rhythm, a drift for each service, and noise. A tenth is missing."""
    random = np.random.default_rng(0)
    user, service, hour = np.indices((4, 5, hours)).reshape(3, -1)
    drift = np.cumsum(random.normal(0, 0.02, (5, hours)), 1)[service, hour]
    level = (1 + user) * (2 + service) * (3 + np.sin(2 * np.pi * hour / 24)) * np.exp(drift)
    table = {
        "user": [f"u{n}" for n in user],
        "service": [f"=s{n}" for n in service],
        "hour": START + pd.to_timedelta(hour, "h"),
        "ms": level * random.lognormal(0, 0.03, len(level)),
    }
    return pd.DataFrame(table)[random.random(len(level)) < 0.9]


class Answers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.log = latencies(24 * 15)
        cls.now = START + pd.Timedelta(days=14)
        cls.past, cls.future = (cls.log[(cls.log.hour < cls.now) == old] for old in (True, False))
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.model = tenfill.Completer(max_iter=8)
        cls.model.fit(cls.past[IDS], cls.past["ms"], report=cls.folder / "page.html")
        cls.model.save(cls.folder / "m.npz")

    def setUp(self):
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")

    def command(self, name, *arguments):
        words = [os.environ["TENFILL_PROGRAM"], name, self.folder / "m.npz", *map(str, arguments)]
        return pd.read_csv(io.BytesIO(subprocess.check_output(words)))

    def assert_same_numbers(self, frame, printed):
        numbers = frame.select_dtypes("number")
        np.testing.assert_array_equal(numbers, printed[numbers.columns].astype(np.float32))

    def test_a_forecast_is_what_predict_and_the_command_give(self):
        ahead = self.model.forecast(24, level=0.8)
        self.assertEqual(list(ahead), [*IDS, "prediction", "lower", "upper"])
        self.assertEqual((len(ahead), ahead.hour.min()), (20 * 24, self.now))
        np.testing.assert_array_equal(self.model.predict(ahead[IDS]), ahead.prediction)
        ends = self.model.predict_interval(ahead[IDS], 0.8)
        np.testing.assert_array_equal(ends, ahead[["lower", "upper"]])
        printed = self.command("forecast", "--steps", 24, "--interval", "80%")
        self.assert_same_numbers(ahead, printed)
        self.assertEqual(printed.service[0], "'=s0")
        both = ahead.merge(self.future)
        self.assertLess(np.abs(both.prediction / both.ms - 1).mean(), 0.12)

    def test_top_ranks_the_next_hour_for_each_user(self):
        best = self.model.top(user="each", hour="next", k=2, level=0.9)
        self.assertEqual(best.index.names, ["user", "service"])
        self.assertEqual(list(best.index[::2]), [(f"u{n}", "=s0") for n in range(4)])
        printed = self.command("top", "user=each", "time=next", "-k", 2, "--interval", 0.9)
        self.assert_same_numbers(best, printed)
        one = self.model.top(user="u2", time="next", k=2)
        pd.testing.assert_series_equal(one, best.prediction["u2"])
        self.assertTrue(self.model.top(user="u2", hour="next", unseen=True).empty)

    def test_anomalies_among_its_own_and_other_rows(self):
        own = self.model.anomalies(k=7)
        self.assertEqual(list(own), [*IDS, "ms", "prediction", "lower", "upper", "score"])
        self.assert_same_numbers(own, self.command("anomalies", "-k", 7))
        faulty = self.future.copy()
        faulty.iloc[17, -1] = -999
        found = self.model.anomalies(faulty[IDS], faulty["ms"], k=2)
        self.assertEqual(list(found.iloc[0, :4]), list(faulty.iloc[17]))
        faulty.to_csv(self.folder / "new.csv", index=False)
        self.assert_same_numbers(found, self.command("anomalies", self.folder / "new.csv", "-k", 2))

    def test_partial_fit_adds_rows_and_a_failed_one_loses_nothing(self):
        model = tenfill.load(self.folder / "m.npz")
        with self.assertRaises(tenfill.InputError):
            model.partial_fit(self.future[IDS[:2]], self.future["ms"])
        model.partial_fit(self.future[IDS], self.future["ms"])
        self.assertEqual(model.report_["observations"], len(self.log))
        self.assertEqual(model.forecast().hour.min(), self.now + pd.Timedelta(days=1))

    def test_fill_gives_observed_cells_no_width(self):
        table = self.command("fill", "user=u1", "--interval", 0.9)
        self.assertTrue(((table.lower == table.upper) == table.observed).all())
        self.assertTrue(table.ms.between(table.lower, table.upper).all())

    def test_the_future_can_be_held_out(self):
        model = tenfill.Completer(max_iter=8, holdout="future", run_length=24)
        report = model.fit(self.log[IDS], self.log["ms"]).report_
        self.assertEqual(report["entries"]["test"], len(self.future))
        self.assertLess(report["test"]["mae"], report["baselines"]["last_value"]["mae"])

    def test_the_report_leads_with_its_verdict_and_ends_with_the_solver(self):
        page = (self.folder / "page.html").read_text()
        parts = ["A filled value is off by", "Length of gap", "<th>u3</th>", "90% band"]
        parts += ["What is missing", "The least expected values", "Convergence"]
        places = [page.index(part) for part in parts]
        self.assertEqual(places, sorted(places))

    def test_updates_from_several_threads_all_count(self):
        model = copy.deepcopy(self.model)
        rows = [self.past[:20].assign(user=f"new{n}") for n in range(3)]
        with ThreadPoolExecutor(3) as pool, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            list(pool.map(lambda new: model.partial_fit(new[IDS], new["ms"]), rows))
        self.assertTrue(copy.deepcopy(model).known(pd.concat(rows)[IDS]).all())

    def test_bad_requests_say_what_is_wrong(self):
        for words, call in {
            "steps": lambda: self.model.forecast(0),
            "whole number": lambda: self.model.forecast(1.5),
            "between 0 and 1": lambda: self.model.predict_interval(self.past[IDS], 90),
            "both X and y": lambda: self.model.anomalies(self.past[IDS]),
            "no id is the next": lambda: self.model.top(user="next", hour="latest"),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(tenfill.InputError, words):
                call()


class Complete(unittest.TestCase):
    def test_uses_the_neighbours_of_a_gap_and_forecasts_an_empty_end(self):
        random = np.random.default_rng(0)
        walks = 100 + np.cumsum(random.normal(size=(6, 1500)), 1)
        holed = np.where(random.random(walks.shape) < 0.2, np.nan, walks)
        holed[:, -2:] = np.nan
        errors = np.abs(tenfill.complete(holed) - walks)
        self.assertLess(errors[np.isnan(holed)].mean(), 0.7)
        self.assertLess(errors[:, -2:].max(), 6)
