"""tenfill.Completer and tenfill.complete."""

import functools
import os
import pickle
import unittest

import numpy as np
import pandas as pd
import pyttb
import tenfill
from numpy.testing import assert_allclose, assert_array_equal
from program import SHARED, FolderTest, gaps_of
from samples import planted, table
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from tenfill import Completer, InputError

X, Y = table()
DAYS = pd.Timestamp("2024-02-25") + pd.to_timedelta(X[:, 2], "D")
FRAME = pd.DataFrame({"user": [f"ü{n}" for n in X[:, 0]], "service": X[:, 1], "day": DAYS})


def quick(**parameters):
    return Completer(**{"rank": 3, "max_iter": 15, **parameters})


class Conventions(unittest.TestCase):
    def test_clone_cross_validation_and_grid_search(self):
        self.assertEqual(clone(quick(loss="absolute")).get_params()["loss"], "absolute")
        self.assertGreater(cross_val_score(quick(), FRAME, Y, cv=3).min(), 0.9)
        grid = {"model": ["pairwise", "cp"], "rank": np.array([1, 3])}
        search = GridSearchCV(quick(max_iter=60), grid, cv=2, error_score="raise").fit(X, Y)
        self.assertEqual(search.best_params_, {"model": "cp", "rank": 3})

    def test_an_unfitted_one_says_so_and_still_pickles(self):
        with self.assertRaises(NotFittedError):
            pickle.loads(pickle.dumps(quick())).predict(X)

    def test_a_pickle_keeps_everything(self):
        fitted = quick().fit(FRAME, Y)
        copy = pickle.loads(pickle.dumps(fitted))
        assert_array_equal(copy.predict(FRAME), fitted.predict(FRAME))
        self.assertEqual(copy.history_, fitted.history_)
        self.assertEqual(len(copy.history_), copy.n_iter_)

    def test_a_pickle_without_a_newer_parameter_gets_its_default(self):
        state = quick().fit(X, Y).__getstate__()
        del state["signed"]
        copy = Completer.__new__(Completer)
        copy.__setstate__(state)
        self.assertEqual(copy.get_params(), quick().get_params())

    def test_a_warm_start_takes_in_new_ids_and_forgets_nothing(self):
        old = X[:, 0] < 11
        for factors_only in (False, True):
            completer = quick(warm_start=True, factors_only=factors_only).fit(FRAME[old], Y[old])
            before = np.abs(completer.predict(FRAME) - Y)
            completer.fit(FRAME[~old].iloc[:, ::-1], Y[~old])
            after = np.abs(completer.predict(FRAME) - Y)
            self.assertLessEqual(after[old].mean(), before[old].mean())
            self.assertLess(after[~old].mean(), 0.5 * before[~old].mean())
            self.assertEqual(completer.report_["observations"], 0 if factors_only else len(Y))

    def test_what_the_command_line_would_say_is_a_warning(self):
        with self.assertWarnsRegex(UserWarning, "99999 at .* is far from the other values"):
            quick().fit(X, np.where(np.arange(len(Y)) == 7, 99999, Y))
        with self.assertWarnsRegex(UserWarning, "worse than the pair-mean baseline"):
            quick(solver="sgd", max_iter=1).fit(X, Y)

    def test_given_validation_never_trains(self):
        report = quick().fit(X[200:], Y[200:], validation=(X[:200], Y[:200])).report_
        self.assertEqual(
            (report["entries"]["train"], report["entries"]["valid"]), (len(X) - 200, 200)
        )
        self.assertEqual(report["refit_iterations"], 0)


class Inputs(unittest.TestCase):
    def test_every_form_of_the_same_table_gives_the_same_model(self):
        expected = quick().fit(X, Y).predict(X)
        wide = np.repeat(np.repeat(X, 2, axis=0), 2, axis=1)
        forms = (
            np.asfortranarray(X), wide[::2, ::2], X.astype(np.uint8), X.astype(">i4"),
            X.astype(np.float32), X.astype(str), X.astype(bytes), X.astype(object), X.tolist(),
            pd.DataFrame(X, index=np.arange(len(X))[::-1]), pd.DataFrame(X).astype("category"),
            pd.DataFrame(X).astype("Int64"),
        )  # fmt: skip
        for number, form in enumerate(forms):
            with self.subTest(number):
                assert_array_equal(quick().fit(form, np.repeat(Y, 2)[::2]).predict(form), expected)
        for values in (Y.tolist(), Y[:, None], Y.astype(">f8"), pd.Series(Y, dtype="Float64")):
            assert_array_equal(quick().fit(X, values).predict(X), expected)
        assert_array_equal(quick().fit(X[::-1], Y[::-1]).predict(X), expected)

    def test_inputs_stay_as_they_are(self):
        cells, values = X.copy(), Y.copy()
        cells.flags.writeable = values.flags.writeable = False
        quick().fit(cells, values).predict(cells)
        assert_array_equal(cells, X)
        assert_array_equal(values, Y)

    def test_times_match_however_they_are_given(self):
        completer = quick().fit(FRAME, Y)
        self.assertEqual(completer.labels_[2][-1], pd.Timestamp("2024-03-05"))
        zoned = DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")
        for days in (DAYS.astype(str), DAYS.date, DAYS.as_unit("s"), zoned):
            assert_array_equal(completer.predict(FRAME.assign(day=days)), completer.predict(FRAME))

    def test_bins_apply_to_queries_too(self):
        later = FRAME.assign(day=DAYS + pd.to_timedelta(np.arange(len(X)), "s"))
        assert_array_equal(
            quick(bin="1d").fit(later, Y).predict(later), quick().fit(FRAME, Y).predict(FRAME)
        )

    def test_columns_are_matched_by_name(self):
        completer = quick().fit(FRAME, Y)
        shuffled = FRAME.assign(note="x")[["day", "note", "service", "user"]]
        assert_array_equal(completer.predict(shuffled), completer.predict(FRAME))
        with self.assertRaisesRegex(InputError, "X has the columns"):
            completer.predict(FRAME[["service", "user", "day"]].rename(columns={"day": "t"}))

    def test_one_to_eight_columns_of_signed_values(self):
        random = np.random.default_rng(0)
        for modes, ids in ((1, 50), (2, 30), (4, 6), (8, 3)):
            cells = random.integers(0, ids, (3000, modes))
            values = random.normal(size=(modes, ids))[np.arange(modes), cells].sum(axis=1)
            completer = Completer(bounds=(None, 9)).fit(cells, values)
            self.assertEqual(completer.n_features_in_, modes)
            self.assertGreater(completer.score(cells, values), 0.9 if modes > 1 else 0)
            self.assertEqual(len(completer.top(None, *cells[0, 1:], k=3)), 3)
            self.assertRaisesRegex(InputError, f"have {modes} col", completer.predict, X)

    def test_large_integers_stay_apart(self):
        cells = X.astype(np.uint64) + np.uint64(2**63)
        self.assertEqual(len(quick().fit(cells, Y).labels_[1]), 25)

    def test_a_row_without_a_value_is_left_out_with_its_ids(self):
        completer = quick().fit(np.vstack([X, [99, 99, 99]]), [*Y, np.nan])
        self.assertEqual(completer.report_["entries"]["missing"], 1)
        assert_array_equal(completer.predict(X), quick().fit(X, Y).predict(X))
        self.assertEqual(completer.predict(X[:0]).shape, (0,))

    def test_mistakes_raise_with_their_cause(self):
        at_seven = np.arange(len(Y)) == 7
        for cause, parameters, cells, values in (
            ("row 7: the value -1 is negative.*signed=True", {}, X, np.where(at_seven, -1, Y)),
            ("row 7: the value inf", {}, X, np.where(at_seven, np.inf, Y)),
            ("row 7: the id in column 0 is missing", {}, np.where(at_seven[:, None], np.nan, X), Y),
            ("1 to 8 columns", {}, np.tile(X, 3), Y),
            ("solver='nag' cannot fit", {"solver": "nag"}, X, Y - 1),
            ("bounds must be a pair", {"bounds": 5}, X, Y),
            ("y has the shape", {}, X, Y[1:]),
            ("real numbers", {}, X, Y * 1j),
            ("no row has a value", {}, X[:0], Y[:0]),
            ("pass dates='dmy' or dates='mdy'", {}, [["a", "b", "01/02/2011"]], [1]),
            ("^rank must be from 1 to 1000", {"rank": 0}, X, Y),
            ("rank must be a whole number", {"rank": 2.5}, X, Y),
            ("^max_iter must be from", {"max_iter": 0}, X, Y),
            ("solver must be one of", {"solver": "adam"}, X, Y),
            ("device must be one of", {"device": "cuda:x"}, X, Y),
            ("bin: expected", {"bin": "soon"}, X, Y),
        ):
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                quick(**parameters).fit(cells, values)
        with self.assertRaises(tenfill.DeviceError):
            quick(device="cuda:99").fit(X, Y)


class Answers(FolderTest):
    def test_python_and_the_command_line_give_one_model_that_both_open(self):
        values = pd.Series(Y.astype(np.float32), name="ms")
        FRAME.assign(ms=values).to_csv(self.folder / "t.csv", index=False)
        self.train("t.csv --test none")
        Completer().fit(FRAME, values).save(self.folder / "own.npz")
        self.assertEqual(
            (self.folder / "own.npz").read_bytes(), (self.folder / "model.npz").read_bytes()
        )
        printed = self.run_program("predict own.npz t.csv").splitlines()[1:]
        expected = np.float32([line.split(",")[3] for line in printed])
        assert_array_equal(tenfill.load(self.folder / "model.npz").predict(FRAME), expected)
        with self.assertRaisesRegex(InputError, "t.csv"):
            tenfill.load(self.folder / "t.csv")

    def test_top_ranks_one_mode(self):
        completer = quick().fit(FRAME, Y)
        services = pd.DataFrame({"user": "ü3", "service": range(25), "day": DAYS.max()})
        expected = pd.Series(completer.predict(services)).sort_values()
        lowest = completer.top(user="ü3", day="latest", k=4)
        assert_array_equal(lowest.index, expected.index[:4])
        assert_array_equal(lowest, expected.iloc[:4])
        self.assertEqual(
            completer.top("ü3", None, DAYS.max(), highest=True).index[0], expected.index[-1]
        )
        for ids, named in ((("ü3",), {}), (("ü3", 1), {"user": "ü4"}), ((), {"town": 1})):
            self.assertRaises(InputError, completer.top, *ids, **named)

    def test_tensorly_and_pyttb_rebuild_the_predictions(self):
        cells = np.argwhere(np.ones((12, 25, 10)))
        for model, bias, rank in (
            ("cp", False, 3),
            ("cp", True, 6),
            ("pairwise", True, 12),
            ("full", True, 15),
        ):
            completer = quick(model=model, bias=bias).fit(X, Y)
            expected = completer.predict(cells).reshape(12, 25, 10)
            self.assertEqual(completer.to_tensorly().rank, rank)
            assert_allclose(completer.to_tensorly().to_tensor(), expected, rtol=1e-5)
            labels = completer.save_ktensor(self.folder / "m.ktensor")
            read = pyttb.import_data(str(self.folder / "m.ktensor"))
            assert_allclose(read.full().data, expected, rtol=1e-5)
        self.assertEqual(labels.read_text().splitlines()[1], "id_0,1,0")
        self.assertEqual(sorted(completer.factors_), sorted("UVWABCabc"))
        completer.save(self.folder / "m.npz")
        self.run_program("export m.npz -o again.ktensor")
        self.assertEqual(
            (self.folder / "again.ktensor").read_text(), (self.folder / "m.ktensor").read_text()
        )

    def test_a_model_that_is_more_than_its_factors_is_exported_as_a_new_fit(self):
        completer = Completer().fit(X, Y + 1000)
        with self.assertWarnsRegex(UserWarning, "a plain one was made"):
            self.assertEqual(completer.to_tensorly().shape, (12, 25, 10))


@unittest.skipUnless(os.environ.get("TENFILL_SHARED_DIR"), "TENFILL_SHARED_DIR is not set")
class RealData(unittest.TestCase):
    def test_arrays_of_any_shape_and_sign(self):
        for name, most in (
            ("il2.point20", 0.047),
            ("serology.point20", 0.65),
            ("etth1.point10", 0.55),
        ):
            given, truth = gaps_of(name)
            self.assertLess(np.sqrt(np.nanmean((tenfill.complete(given) - truth) ** 2)), most, name)

    def test_a_matrix_of_ratings(self):
        train, test = (pd.read_csv(SHARED / f"data/douban.{n}.csv.gz") for n in ("train", "test"))
        predicted = Completer().fit(train.iloc[:, :2], train.iloc[:, 2]).predict(test)
        self.assertLess(np.sqrt(np.mean((predicted - test.iloc[:, 2]) ** 2)), 0.74)


class Dense(unittest.TestCase):
    def test_only_the_gaps_are_filled_in_any_layout(self):
        truth = planted()
        gaps = np.random.default_rng(1).random(truth.shape) < 0.5
        holed = np.where(gaps, np.nan, truth)
        filled = tenfill.complete(holed, max_iter=60)
        assert_array_equal(filled[~gaps], truth[~gaps])
        assert_allclose(filled, truth, atol=0.05)
        assert_array_equal(np.isnan(holed), gaps)
        strided = np.repeat(holed, 2, axis=1)[:, ::2]
        for form in (np.asfortranarray(holed), strided, np.ma.array(truth - 9 * gaps, mask=gaps)):
            assert_array_equal(tenfill.complete(form, max_iter=60), filled)

    def test_one_to_five_axes(self):
        random = np.random.default_rng(2)
        self.assertEqual(tenfill.complete([3, np.nan, 3]).tolist(), [3, 3, 3])
        for shape in ((40, 30), (6, 5, 4, 5), (4, 3, 4, 3, 4)):
            truth = functools.reduce(np.multiply.outer, [random.normal(size=n) for n in shape])
            filled = tenfill.complete(np.where(random.random(shape) < 0.2, np.nan, truth))
            assert_allclose(filled, truth, atol=0.1 * truth.std())

    def test_a_slice_without_values_is_filled_and_the_type_is_kept(self):
        holed = planted().astype(np.float32)
        holed[3] = np.nan
        filled = tenfill.complete(holed, rank=2, max_iter=30)
        self.assertEqual(filled.dtype, np.float32)
        assert_allclose(filled[3], np.nanmean(holed, axis=0), rtol=0.1)

    def test_mistakes_raise_with_their_cause(self):
        for cause, array in (
            ("1 to 8 axes", np.ones((1,) * 9)),
            ("every value is missing", np.full((2, 2, 2), np.nan)),
            (r"at \[0, 0, 1\].*-1 is negative.*NaN in its place", [[[np.nan, -1, 2]]]),
        ):
            self.assertRaisesRegex(InputError, cause, tenfill.complete, array)
