"""tenfill.HingeClassifier."""

import json
import pickle
from subprocess import CalledProcessError

import numpy as np
import tenfill
from numpy.testing import assert_allclose, assert_array_equal
from program import FolderTest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from tenfill import HingeClassifier

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(-8, 9, (300, 9)) / 4 * (RANDOM.random((300, 9)) < 0.6) * (np.arange(9) != 4)
Y = np.where(X[:, 0] - X[:, 5] + 0.01 > 0, 1, -1)


class Classifier(FolderTest):
    def test_the_checks_of_scikit_learn(self):
        check_estimator(HingeClassifier(5, max_steps=200), on_skip=None)

    def test_cross_validation_and_grid_search(self):
        self.assertGreater(
            cross_val_score(HingeClassifier(), sparse.csr_array(X), Y, cv=3).min(), 0.75
        )
        search = GridSearchCV(HingeClassifier(), {"radius": [0.01, 8]}, error_score="raise").fit(
            X, Y
        )
        self.assertEqual(search.best_params_, {"radius": 8})

    def test_every_form_gives_the_same_weights_and_stays_as_it_is(self):
        expected = HingeClassifier(3).fit(X, Y).coef_
        self.assertLessEqual(np.abs(expected).sum(), 3 + 1e-9)
        # Unsorted, with each value in two halves, and with explicit zeros.
        columns = np.tile(np.arange(9)[::-1], 600)
        messy = sparse.csr_array(
            (np.tile(X[:, ::-1] / 2, 2).ravel(), columns.copy(), 18 * np.arange(301))
        )
        for form in (np.asfortranarray(X), X.astype(np.float32), sparse.coo_matrix(X), messy):
            assert_array_equal(HingeClassifier(3).fit(form, Y).coef_, expected)
        assert_array_equal(messy.indices, columns)

    def test_names_for_classes_survive_a_file_and_a_pickle(self):
        fitted = HingeClassifier(3, zero_based=True).fit(X, np.where(Y > 0, "yes", "no"))
        fitted.save(self.folder / "m.npz")
        for copy in (tenfill.load(self.folder / "m.npz"), pickle.loads(pickle.dumps(fitted))):
            assert_array_equal(copy.predict(X), fitted.predict(X))

    def test_models_move_to_and_from_the_command_line(self):
        dump_svmlight_file(X, Y, str(self.folder / "rows"), zero_based=False)
        self.run_program("hinge train rows --radius 3 -o theirs.npz")
        own = HingeClassifier(3).fit(X, Y)
        assert_array_equal(
            tenfill.load(self.folder / "theirs.npz").decision_function(X), own.decision_function(X)
        )
        own.save(self.folder / "own.npz")
        printed = json.loads(self.run_program("hinge predict own.npz rows --json"))
        assert_allclose(printed["scores"], own.decision_function(X), atol=1e-12)

    def test_rows_that_count_from_zero_are_refused_until_shifted(self):
        own = HingeClassifier().fit(X + 50, Y)
        self.assertGreater(own.score(X + 50, Y), 0.75)
        own.save(self.folder / "own.npz")
        dump_svmlight_file(X + 50, Y, str(self.folder / "rows"))
        self.assertRaises(CalledProcessError, self.run_program, "hinge predict own.npz rows")
        printed = json.loads(self.run_program("hinge predict own.npz rows --shift 1 --json"))
        assert_allclose(printed["scores"], (X + 50) @ own.coef_[0] + own.intercept_, atol=1e-9)

    def test_mistakes_raise_with_their_cause(self):
        self.assertRaisesRegex(ValueError, "radius must be", HingeClassifier(-1).fit, X, Y)
        self.assertRaisesRegex(ValueError, "beyond", HingeClassifier().fit, X * 1e200, Y)
