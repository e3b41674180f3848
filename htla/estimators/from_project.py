"""A project as a fitted estimator."""

import os
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from htla.estimators.cross_language import CrossLanguageClassifier
from htla.models.calibration import Calibration
from htla.numerics import BLAS_THREADS
from htla.projects.file import ProjectFile
from htla.projects.fits import Fits
from htla.projects.transaction import BY_CLASS
from htla.settings import LearnerConfig


def load_project(path: str | os.PathLike[str]) -> CrossLanguageClassifier:
    """Open a project as a fitted estimator, which labels new documents as the project does.

    The file is only read. Whatever the estimator receives later stays out of it.

    Parameters
    ----------
    path : str or path-like
        A file that ``htla project new`` or the dashboard made.

    Returns
    -------
    estimator : CrossLanguageClassifier
        Its rows are the project's source documents, and its target ones, each in their order.
        If a document may have several labels, it predicts sets.

    Raises
    ------
    InputError
        If the file is no project, or has neither a translation nor a target label yet.

    Examples
    --------
    >>> import subprocess, sys
    >>> rows = ["source,target,label", "good food,gut,+", "bad food,übel,-"]
    >>> rows += [",gut Brot,", ",übel Brot,"]
    >>> _ = Path("table.csv").write_text("\\n".join(rows), encoding="utf-8")
    >>> command = "htla project new reviews.htla --data table.csv"
    >>> _ = subprocess.run([sys.executable, "-m", *command.split()], capture_output=True)
    >>> load_project("reviews.htla").predict(["sehr gut", "sehr übel"]).tolist()
    ['+', '-']
    """
    fits = Fits(state := ProjectFile(Path(path)).read(), lambda _: None)
    settings, defaults = state.settings, vars(LearnerConfig())
    changed = {name: value for name, value in vars(state.config).items() if value != defaults[name]}
    estimator = CrossLanguageClassifier(strategy=settings.strategy, random_state=settings.seed)
    by_class = {name: dict(changed[name]) for name in BY_CLASS if name in changed}
    estimator.set_params(**changed | by_class)
    with threadpool_limits(BLAS_THREADS):
        target = fits.target
        calibration = Calibration(target.held_out, target.held_out_thresholds, target.scale)
        estimator.learner_ = fits.trained.with_fit(calibration)
    estimator.classes_ = np.array(state.classes)
    return estimator
