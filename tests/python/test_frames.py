"""Frames of pandas, Polars and Arrow: as X, and as wide tables that come back without gaps."""

import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import tenfill
import xarray as xr


def long_table():
    random = np.random.default_rng(0)
    user, service, minute = random.integers(0, (6, 5, 3 * 1440), (900, 3)).T
    return pd.DataFrame(
        {
            "user": [f"u{n}" for n in user],
            "service": service,
            "time": pd.Timestamp("2024-03-30", tz="Europe/Berlin") + pd.to_timedelta(minute, "min"),
            "ms": np.where(random.random(900) < 0.1, np.nan, (1.0 + user) * (2 + service)),
        }
    )


def wide_table():
    """The truth, and the same with gaps. The times are in no order."""
    random = np.random.default_rng(1)
    times = pd.date_range("2024-01-01", periods=60, freq="h", name="when")[random.permutation(60)]
    values = np.outer(random.uniform(1, 2, 60), random.uniform(10, 20, 8))
    truth = pd.DataFrame(values, times, [f"s{n}" for n in (9, 10, 3, 4, 5, 6, 7, 8)])
    return truth, truth.mask(random.random(values.shape) < 0.15)


class LongFrames(unittest.TestCase):
    def setUp(self):
        table = long_table()
        self.X, self.y = table.drop(columns="ms"), table["ms"]

    def fit(self, X=None, y=None, **parameters):
        X, y = self.X if X is None else X, self.y if y is None else y
        return tenfill.Completer(2, **{"bin": "1d", **parameters}).fit(X, y)

    def test_every_kind_of_frame_gives_one_model(self):
        expected = self.fit().predict(self.X)
        as_text = self.X.assign(time=[time.isoformat() for time in self.X["time"]])
        arrow = pa.Table.from_pandas(self.X)
        for X, y in (
            (pl.from_pandas(self.X), pl.from_pandas(self.y)),
            (pl.from_pandas(self.X).cast({"user": pl.Categorical}), self.y),
            (pa.concat_tables([arrow[:7], arrow[7:]]), pa.array(self.y)),
            (arrow.to_batches()[0], self.y),
            (self.X.astype({"user": "category", "service": "Int8"}), self.y.astype("Float64")),
            (as_text.astype({"user": object, "service": float}), self.y),
        ):
            model = self.fit(X, y)
            np.testing.assert_array_equal(model.predict(X), expected)
            self.assertEqual(list(model.feature_names_in_), ["user", "service", "time"])
            self.assertGreater(model.score(X, y), 0.99)

    def test_days_follow_the_column_s_clock_or_the_zone(self):
        self.assertEqual(self.fit().labels_[2][0], pd.Timestamp("2024-03-30"))
        self.assertEqual(self.fit(zone="UTC").labels_[2][0], pd.Timestamp("2024-03-29"))
        time_first = self.fit(self.X[["time", "user", "service"]])
        self.assertEqual(len(time_first.labels_[0]), 4)

    def test_raw_times_are_refused_with_a_length(self):
        with self.assertRaisesRegex(tenfill.InputError, r"pass bin='6h'"):
            self.fit(bin=None)

    def test_columns_match_by_name_in_any_case_or_are_refused(self):
        model = self.fit()
        other = self.X[["service", "user", "time"]].rename(columns=str.title)
        np.testing.assert_array_equal(model.predict(other), model.predict(self.X))
        with self.assertRaisesRegex(tenfill.InputError, "rename them"):
            model.predict(other.set_axis(["a", "b", "c"], axis=1))
        with self.assertRaisesRegex(tenfill.InputError, "collect"):
            model.predict(pl.from_pandas(self.X).lazy())

    def test_unknown_ids_warn_and_are_told_apart(self):
        model = self.fit()
        X = self.X[:3].assign(user=["u0", "stranger", "u1"])
        with self.assertWarnsRegex(UserWarning, "1 of 3 rows have an unknown id"):
            model.predict(X)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertEqual(model.known(X).tolist(), [True, False, True])

    def test_strings_stay_as_they_are(self):
        ids = ["3.1", "3.10", "00501", "12e345"]
        model = tenfill.Completer(1).fit(pd.DataFrame({"id": ids}), [1, 2, 3, 4])
        self.assertEqual(sorted(model.labels_[0]), sorted(ids))
        self.assertEqual(model.known([[501], ["3.10"], ["3.100"]]).tolist(), [True, True, False])

    def test_repeats_may_be_added_up(self):
        model = tenfill.Completer(1, merge="sum").fit([["a"], ["a"], ["a"]], [1, 1, 1])
        self.assertAlmostEqual(model.predict([["a"]])[0], 3, delta=0.1)

    def test_the_latest_timedelta_is_the_longest(self):
        X = pd.DataFrame({"id": "a", "age": pd.to_timedelta([1, 9, 10], "D")})
        model = tenfill.Completer(1).fit(X, [1, 1, 50])
        self.assertEqual(model.top(age="latest").iloc[0], model.predict(X[2:])[0])

    def test_a_model_never_replaces_other_files(self):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "data.csv")).write_text("a,1\n")
            with self.assertRaisesRegex(tenfill.InputError, "not replaced"):
                self.fit().save(path)
            self.assertEqual(path.read_text(), "a,1\n")


class WideFrames(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.truth, cls.holed = wide_table()
        cls.filled = tenfill.complete(cls.holed)

    def test_only_the_gaps_change(self):
        pd.testing.assert_frame_equal(self.filled.mask(self.holed.isna()), self.holed)
        pd.testing.assert_frame_equal(self.filled, self.truth, rtol=0.05)
        self.assertTrue(self.holed.isna().any().any())

    def test_the_time_may_be_a_column_in_any_kind_of_frame(self):
        holed, filled = self.holed.reset_index(), self.filled.reset_index()
        pd.testing.assert_frame_equal(tenfill.complete(holed), filled)
        self.assertTrue(tenfill.complete(pl.from_pandas(holed)).equals(pl.from_pandas(filled)))
        arrow = tenfill.complete(pa.Table.from_pandas(holed))
        pd.testing.assert_frame_equal(arrow.to_pandas(), filled)

    def test_types_and_other_columns_stay(self):
        holed = self.holed.astype({"s3": "float32"}).assign(
            count=pd.array([None, *range(59)], "Int64"), whole=7, note=[None] + ["x"] * 59
        )
        with self.assertWarnsRegex(UserWarning, "note"):
            filled = tenfill.complete(holed)
        pd.testing.assert_series_equal(filled.dtypes, holed.astype({"count": "Float64"}).dtypes)
        self.assertEqual(filled.columns[filled.isna().any()].tolist(), ["note"])

    def test_a_series_and_a_data_array_keep_their_labels(self):
        series = tenfill.complete(self.holed["s9"])
        pd.testing.assert_series_equal(series.mask(self.holed["s9"].isna()), self.holed["s9"])
        self.assertFalse(series.isna().any())
        self.assertEqual(tenfill.complete(pl.from_pandas(self.holed["s9"])).null_count(), 0)

        array = xr.DataArray(self.holed, dims=("when", "site"), name="ppm", attrs={"unit": "ppm"})
        filled = tenfill.complete(array)
        xr.testing.assert_identical(filled.where(array.notnull()), array)
        np.testing.assert_allclose(filled, self.truth, rtol=0.05)

    def test_a_long_table_is_refused(self):
        with self.assertRaisesRegex(tenfill.InputError, "long table"):
            tenfill.complete(self.holed.reset_index().melt("when"))
        with self.assertRaisesRegex(tenfill.InputError, "long table"):
            tenfill.complete(self.holed.reset_index(drop=True).reset_index().melt("index"))

    def test_the_levels_of_an_index_are_ids(self):
        stacked = tenfill.complete(self.holed.stack(future_stack=True))
        pd.testing.assert_series_equal(stacked, self.truth.stack(future_stack=True), rtol=0.05)

    def test_whole_numbers_from_arrow_can_go_back_to_pandas(self):
        frame = pd.DataFrame({"a": pd.array([1, None, 3], "Int64"), "b": [1.5, 2.5, 3.5]})
        self.assertFalse(
            tenfill.complete(pa.Table.from_pandas(frame)).to_pandas().isna().any().any()
        )
