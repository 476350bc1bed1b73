"""How a fit shares the interpreter, and the examples of the docs."""

import contextlib
import io
import signal
import subprocess
import sys
import threading

import numpy as np
from program import FolderTest, examples
from samples import table
from tenfill import Completer, HingeClassifier

X, Y = table()
ENDLESS = {"rank": 2, "solver": "mu", "max_iter": 10**9, "tol": 0, "max_seconds": 60}


class Package(FolderTest):
    def test_ctrl_c_ends_a_fit_during_which_other_threads_run(self):
        hinge = HingeClassifier(3, alpha=1e-9, max_steps=10**10)
        for estimator, values in ((Completer(**ENDLESS), Y), (hinge, Y > 1)):
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            with self.assertRaises(KeyboardInterrupt):
                estimator.fit(X, values)
            self.assertFalse(hasattr(estimator, "report_"))

    def test_a_callback_sees_every_round_and_can_stop_the_fit(self):
        seen = []
        completer = Completer(3, max_iter=4).fit(X, Y, callback=seen.append)
        self.assertEqual(seen, completer.history_)
        stopped = Completer(**ENDLESS).fit(X, Y, callback=lambda point: point["iteration"] == 7)
        self.assertEqual((stopped.n_iter_, stopped.report_["stop_reason"]), (7, "interrupted"))
        classifier = HingeClassifier(3, gap=1e-9).fit(X, Y > 1, callback=lambda state: True)
        self.assertEqual(classifier.report_["stop_reason"], "interrupted")

    def test_an_exception_in_a_callback_reaches_the_caller(self):
        with self.assertRaises(ZeroDivisionError):
            Completer(**ENDLESS).fit(X, Y, callback=lambda point: 1 / 0)

    def test_progress_is_shown_only_when_asked_for_or_on_a_terminal(self):
        for verbose in (None, True):
            with contextlib.redirect_stderr(io.StringIO()) as shown:
                Completer(3, max_iter=2, verbose=verbose).fit(X, Y)
            self.assertEqual("Trying full" in shown.getvalue(), bool(verbose))

    def test_denormal_numbers_still_work_after_a_fit(self):
        Completer(3, max_iter=2).fit(X, Y)
        self.assertEqual((np.float32(2e-38) / np.float32(4)).view(np.uint32) >> 21, 1)

    def test_the_examples_of_the_docs_run(self):
        blocks = examples("python.md", "python")
        self.assertGreater(len(blocks), 3)
        subprocess.check_output([sys.executable, "-c", "\n".join(blocks)], cwd=self.folder)
