"""The estimator for two languages, from documents or from a project."""

import os
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from htla.active.learner import ActiveLearner, Item
from htla.active.strategies import AnyStrategy, buys_words, parse_strategies
from htla.datasets.labels import unknown_class
from htla.datasets.task import Task
from htla.errors import InputError
from htla.estimators import inputs
from htla.estimators.base import Classifier
from htla.features.languages import TextFeatures, VectorFeatures
from htla.features.text import is_word
from htla.features.words import word_key
from htla.models import calibration
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, TargetLabels
from htla.models.predictor import Predictor
from htla.models.shares import check_shares, resolve_shares
from htla.numerics import BLAS_THREADS, Floats
from htla.projects.file import ProjectFile
from htla.projects.fits import Fits
from htla.settings import ClassShares, ExperimentConfig, LearnerConfig, parse_choices


class CrossLanguageClassifier(Classifier):
    """Learn from labelled documents in one language to label those in another.

    The languages are linked by translated documents, called pairs. `fit` takes the documents,
    `propose` chooses which to translate, and `receive` learns from their translations.
    `receive_labels` learns from labels of target documents. The other methods take new documents,
    and need no refit.

    Parameters
    ----------
    gamma : float or "auto", default="auto"
        γ, the weight of the nuclear norm. "auto" takes it from the data's singular values.
    mu : float, default=0.0
        μ, the weight of the L1 norm. Any value above 0 makes fitting much slower.
    lam : float, default=1.0
        λ, the weight of the maximum mean discrepancy (MMD) between the languages.
    rank : int, default=60
        The largest number of latent factors.
    model : {"refined", "dmmc"}, default="refined"
        "dmmc" is the paper's linear SVM on the latent factors. "refined" also learns from the
        pairs' n-grams, from strings that the languages share, and by self-training.
    encoder : bool, default=False
        Whether to blend in a pretrained multilingual encoder. It needs text, the refined model
        and the `encoder` extra.
    pay : {"document", "word"}, default="document"
        The unit of a translation's price. With "word", "design" prefers shorter documents.
    class_shares : mapping of label to float, optional
        The target's class shares, if they are known. Classes that are not named divide the rest.
        With neither these nor `receive_labels`, the shares of `y` are assumed.
    strategy : str, callable or object, default="design"
        How `propose` chooses: a name as in `run`, or your own, as `Query` describes. "words" and
        "mixed" propose single words, and need text. We recommend "mixed".
    term_price : float, default=1.0
        What a single word costs, in words of running text. "mixed" weighs that.
    random_state : int, default=0
        The seed of random picks, and of the order in which ties are broken.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

    Notes
    -----
    M has a row for each document, and a column for each term of either language. The mask P marks
    a document's own language as observed, and both for a pair. As in [1]_, the completion X
    minimises::

        ½‖P∘(X − M)‖² + γ‖X‖_* + μ‖X‖₁ + (λ/2)·MMD² / (1/n_source + 1/n_target)

    References
    ----------
    .. [1] J. T. Zhou, S. J. Pan, I. W. Tsang and S.-S. Ho, "Transfer Learning for Cross-Language
       Text Categorization through Active Correspondences Construction", AAAI 2016.

    Examples
    --------
    >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
    >>> german = ["gut Essen", "schlecht Essen"]
    >>> model = CrossLanguageClassifier().fit(english, labels, target=german)
    >>> translator = {"good": "gut", "bad": "schlecht"}
    >>> model = model.receive({row: translator[english[row]] for row in model.propose(k=2)})
    >>> model.score(german, ["+", "-"])
    1.0
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        mu: float = LearnerConfig.mu,
        lam: float = LearnerConfig.lam,
        rank: int = LearnerConfig.rank,
        model: str = LearnerConfig.model,
        encoder: bool = LearnerConfig.encoder,
        pay: str = LearnerConfig.pay,
        class_shares: Mapping[Any, float] | None = None,
        strategy: Any = "design",
        term_price: float = LearnerConfig.term_price,
        random_state: int = ExperimentConfig.seed,
    ) -> None:
        self.gamma, self.mu, self.lam, self.rank = gamma, mu, lam, rank
        self.model, self.encoder, self.pay, self.class_shares = model, encoder, pay, class_shares
        self.strategy, self.term_price, self.random_state = strategy, term_price, random_state

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        target: Any,
        translations: Mapping[Any, Any] | None = None,
        glossary: Mapping[str, Any] | None = None,
    ) -> Self:
        """Take both languages' documents, and forget any earlier translations and labels.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_source, n_source_features)
            The documents in the source language.
        y : array-like of shape (n_source,)
            Their labels, with None, NaN or "" where there is none. The unlabelled documents are
            offered for translation; if all have a label, all are.
        target : list of str, or {array-like, sparse matrix} of shape (n_target, n_target_features)
            Unlabelled documents in the target language: text if `X` is text, otherwise features.
        translations : mapping of int to document, optional
            Translations that are already at hand, as `receive` takes them.
        glossary : mapping of str to str or list of str, optional
            Words or short phrases whose translations are already at hand.

        Returns
        -------
        self : CrossLanguageClassifier
            It can `propose`, and can predict once it has a translation.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> german = ["gut Essen", "schlecht Essen"]
        >>> CrossLanguageClassifier().fit(english, labels, target=german).classes_.tolist()
        ['+', '-']
        """
        config = LearnerConfig.from_options(self.get_params())
        strategy = self._strategy()
        sources, targets = inputs.as_documents("X", X), inputs.as_documents("target", target)
        keys = inputs.duplicate_keys(sources)
        labels = self._encode_labels(y, len(keys))
        config = replace(config, class_shares=self._encode_shares(config.class_shares, labels))
        unlabelled = [row for row, label in enumerate(labels) if not label] or range(len(keys))
        pool = tuple(sorted({keys[row]: row for row in reversed(unlabelled)}.values()))
        ids = tuple(map(str, range(len(keys))))

        with threadpool_limits(BLAS_THREADS):
            if isinstance(sources, list) and isinstance(targets, list):
                featurized = FeaturizedTask(Task(ids, tuple(sources), labels, pool, tuple(targets)))
            elif sparse.issparse(sources) and sparse.issparse(targets):
                languages = VectorFeatures(sources), VectorFeatures(targets)
                task = Task(ids, ("",) * len(ids), labels, pool, ())
                featurized = FeaturizedTask(task, languages)
            else:
                raise InputError("Give both languages as text, or both as features.")
        if buys_words([strategy]):
            featurized.texts()  # It refuses features.
        seed = ExperimentConfig(seed=self.random_state).seed
        self._start(ActiveLearner(featurized, config, seed), keys)
        self._index, self._target_index = inputs.index_of(X, y), inputs.index_of(target)
        self._n_features = inputs.count_features(sources), inputs.count_features(targets)
        pairs = {} if translations is None or not len(translations) else self._pairs(translations)
        if glossary is not None:
            if not hasattr(glossary, "items"):
                raise InputError("Give the glossary as a mapping from words to translations.")
            pairs = {**inputs.word_pairs(glossary.items()), **pairs}
        return self._learn(pairs)

    def _strategy(self) -> AnyStrategy:
        (strategy,) = parse_strategies([self.strategy])
        return strategy

    def _start(self, learner: ActiveLearner, duplicate_keys: list[object]) -> None:
        self._learner, self._labels, self._duplicate_keys = learner, NO_LABELS, duplicate_keys
        self._proposed, self._skipped = set[Item](), set[Item]()
        self._index = self._target_index = None
        self._n_features = None, None
        self._predictor: Predictor | None = None
        self._scale: float | None = None  # From scores to probabilities.

    def propose(self, k: int = ExperimentConfig.k) -> Any:
        """Choose what to translate next. The choice only changes after `receive`.

        Parameters
        ----------
        k : int, default=20
            The number of documents or words.

        Returns
        -------
        rows : ndarray of int, of shape (n_proposed,)
            Rows of the `X` given to `fit`, best first; fewer than `k` when the pool runs out.
            With "words" and "mixed", the array holds objects, and a str is a single word.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> sorted(model.propose(k=2).tolist())
        [2, 3]
        """
        check_is_fitted(self, "_learner")
        settled, strategy = {*self._learner.translations, *self._skipped}, self._strategy()
        bought = {self._duplicate_keys[row] for row in settled if isinstance(row, int)}
        settled.update(row for row, key in enumerate(self._duplicate_keys) if key in bought)
        with threadpool_limits(BLAS_THREADS):
            items = self._learner.propose(strategy, ExperimentConfig(k).k, (), settled).items
        self._proposed.update(items)
        return np.array(items, dtype=object if buys_words([strategy]) else np.intp)

    def example(self, word: str) -> str:
        """Find a sentence that shows a translator how a proposed word is used.

        Parameters
        ----------
        word : str
            A word of the source language.

        Returns
        -------
        sentence : str
            From the `X` given to `fit`; empty if none has the word.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "so good", "so bad"], ["+", "-", "+", "-"]
        >>> model = CrossLanguageClassifier(strategy="words")
        >>> model = model.fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> {word: model.example(word) for word in sorted(model.propose(k=2))}
        {'bad': 'so bad', 'good': 'so good'}
        >>> model.receive({"good": ["gut", "fein"], "bad": "übel"}).predict(["fein"]).tolist()
        ['+']
        """
        check_is_fitted(self, "_learner")
        return self._learner.featurized.example(word_key(word))

    def receive(self, translations: Mapping[Any, Any]) -> Self:
        """Add translations, and refit.

        Parameters
        ----------
        translations : mapping of int to str, or to an array of shape (n_target_features,)
            By position in the `X` given to `fit`. A row's earlier translation is replaced.
            A pandas Series may have the index of `X` instead, as `column.iloc[rows]` does.
            A key may also be a word of `X`, with one translation, a list of several, or None.
            A word with none is not proposed again.

        Returns
        -------
        self : CrossLanguageClassifier

        Raises
        ------
        InputError
            If a translation is malformed, a Series could mean other rows, or the completion is
            zero. The estimator is unchanged.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> model.receive({2: "gut"}).propose().tolist()
        [3]
        """
        check_is_fitted(self, "_learner")
        return self._learn(self._pairs(translations))

    def _pairs(self, translations: Any) -> dict[Any, Any]:
        """The checked translations, by row or by word. A word with none has an empty one."""
        if not hasattr(translations, "items"):
            raise InputError("Give the translations as a mapping from rows of X to documents.")
        words = {item for item in self._proposed if isinstance(item, str)}
        if isinstance(translations, pd.Series) and words.isdisjoint(translations.index):
            translations = translations.set_axis(self._rows_of(translations.index))
        of_words = [(key, given) for key, given in translations.items() if self._is_word(key)]
        pairs: dict[Any, Any] = inputs.word_pairs(of_words)
        n_source = len(self._duplicate_keys)
        for row, given in translations.items():
            if self._is_word(row):
                continue
            if not (isinstance(row, int | np.integer) and 0 <= row < n_source):
                raise InputError(f"{row!r} is no row of X, which has {n_source:,}.")
            array = given if sparse.issparse(given) else np.asarray(given, dtype=object)
            document = [given] if isinstance(given, str) else array.reshape(1, -1)
            (pairs[int(row)],) = self._check_documents(f"The translation of row {row}", document)
        return pairs

    def _is_word(self, key: object) -> bool:
        source = self._learner.featurized.source
        if not (isinstance(key, str) and isinstance(source, TextFeatures)):
            return False
        word = word_key(key)
        return key in self._proposed or (is_word(word) and word in source.words.terms)

    def _learn(self, pairs: Mapping[Any, Any], labels: TargetLabels | None = None) -> Self:
        blank = {word for word, cell in pairs.items() if isinstance(word, str) and not cell}
        translated = {item: given for item, given in pairs.items() if item not in blank}
        if translated or labels:
            self._refit(translated, labels or self._labels)
        self._skipped |= blank
        return self

    def receive_labels(self, labels: Mapping[int, Any], *, random: bool = True) -> Self:
        """Add labels of target documents, and refit. They do not change what `propose` chooses.

        Parameters
        ----------
        labels : mapping of int to label
            By position in the `target` given to `fit`. A row's earlier label is replaced.
        random : bool, default=True
            Whether these documents were drawn at random. Only then do their labels estimate the
            class shares and calibrate `predict_proba`. Pass False for any that you chose.

        Returns
        -------
        self : CrossLanguageClassifier

        Raises
        ------
        InputError
            If a row is no target document, or a label is not in `classes_`. The estimator is
            unchanged.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> model.receive_labels({0: "+", 1: "-"}).predict(["gut", "übel"]).tolist()
        ['+', '-']
        """
        check_is_fitted(self, "_learner")
        if not hasattr(labels, "items"):
            raise InputError("Give the labels as a mapping from rows of target to labels.")
        n_target, index = self._learner.featurized.n_target, self._target_index
        is_reindexed = index is not None and not index.equals(pd.RangeIndex(n_target))
        if is_reindexed and isinstance(labels, pd.Series):
            raise InputError("Give these labels by position, as in dict(zip(rows, labels)).")
        added, codes = {}, dict(zip(self.classes_.tolist(), self._codes, strict=True))
        for row, label in labels.items():
            if not (isinstance(row, int | np.integer) and 0 <= row < n_target):
                raise InputError(f"{row!r} is no row of target, which has {n_target:,}.")
            if not isinstance(label, Hashable) or label not in codes:
                raise InputError(f"{unknown_class(str(label), list(map(str, codes)))}.")
            added[int(row)] = codes[label]
        if added:
            sample = self._labels.sample.union(added if random else ())
            self._learn({}, TargetLabels({**self._labels.labels, **added}, sample))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class.

        They are calibrated by cross-validation on the random labels from `receive_labels`. Without
        those they are rough, and far too sure if the class shares differ from those assumed.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in the target language, of the kind that `fit` was given.

        Returns
        -------
        probabilities : ndarray of shape (n_documents, n_classes)
            In the order of `classes_`.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> (model.receive({2: "gut", 3: "übel"}).predict_proba(["gut"]) > 0.5).tolist()
        [[True, False]]
        """
        scores = self._scores(X)
        if self._scale is None:
            with threadpool_limits(BLAS_THREADS):
                classifier = self._fitted_predictor().classifier
                _, self._scale = self._trainer.calibrate(classifier, self._labels)
        return calibration.probabilities(scores, self._scale)

    def _refit(self, pairs: Mapping[Any, Any], labels: TargetLabels) -> None:
        with threadpool_limits(BLAS_THREADS):
            learner = self._learner.refit(pairs) if pairs else self._learner
            completed = learner.completed()
            if not completed.svm:
                raise InputError("The completion is zero: gamma or mu erases every word.")
            trainer = completed.trainer()
            predictor = completed.predictor_of(trainer.fit(labels))
        if not predictor.summary.converged:
            warnings.warn("The solver did not converge.", ConvergenceWarning, stacklevel=4)
        self._learner, self._trainer = learner, trainer
        self._predictor, self._labels, self._scale = predictor, labels, None

    def transform(self, X: Any, *, language: Literal["source", "target"] = "target") -> Floats:
        """Project documents into the latent space that both languages share.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in `language`, of the kind that `fit` was given.
        language : {"target", "source"}, default="target"
            The documents' language.

        Returns
        -------
        latent : ndarray of shape (n_documents, n_factors)
            At most `rank` latent factors. They change with each `receive`.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> good = model.receive({2: "gut", 3: "übel"}).transform(["good"], language="source")
        >>> int((model.transform(["übel", "gut"]) @ good.T).argmax())
        1
        """
        source = parse_choices("language", [language], ("source", "target")) == ("source",)
        return self._fitted_predictor().latent(
            self._check_documents("X", X, source=source), source=source
        )

    def _rows_of(self, index: pd.Index) -> tuple[Any, ...]:
        """The rows that a Series means. Its index may hold positions, or labels from that of X."""
        positions, own = tuple(index), self._index
        readings = {positions} if index.isin(range(len(self._duplicate_keys))).all() else set()
        if own is not None and index.isin(own).all():
            readings.add(tuple(own.get_indexer_for(index)))
            is_ambiguous = len(readings) > 1
        else:  # X may be a list from a shuffled table, or a part of the Series' own table.
            is_ambiguous = bool(self._proposed) if own is None else index.isin(own).any()
        if is_ambiguous:
            readings = {rows for rows in readings if self._proposed >= set(rows)}
        if len(readings) != 1 or len(rows := readings.pop()) != len(index):
            raise InputError(
                "The index of these translations does not tell which rows of X they belong to. "
                "Give them by position, as in dict(zip(rows, translations))."
            )
        return rows

    def _scores(self, X: Any) -> Floats:
        return self._fitted_predictor().scores(self._check_documents("X", X))

    def _fitted_predictor(self) -> Predictor:
        check_is_fitted(self, "_learner")
        if not self._predictor:
            raise InputError("Nothing links the languages yet: `receive` some translations first.")
        return self._predictor

    def _encode_labels(self, y: Any, count: int) -> tuple[str, ...]:
        """Set `classes_`, and return the labels as strings that sort as the classes do."""
        labels = np.asarray(y, dtype=object)
        if labels.shape != (count,):
            raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
        labelled = ~pd.isna(labels)
        labelled[labelled] = labels[labelled] != ""
        classes, codes = np.unique(labels[labelled].tolist(), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have two classes or more, and has {len(classes)}.")
        self.classes_, labels = classes, np.full(count, "", dtype=object)
        self._codes = [f"{code:09}" for code in range(len(classes))]
        labels[labelled] = [self._codes[code] for code in codes]
        return tuple(labels)

    def _encode_shares(self, given: ClassShares, labels: tuple[str, ...]) -> ClassShares:
        if not given:
            return ()
        names = dict(zip(self._codes, map(str, self.classes_.tolist()), strict=True))
        check_shares(given, names.values())
        named = np.array([names.get(code, "") for code in labels])
        shares = dict(
            zip(sorted(names.values()), resolve_shares(given, named).tolist(), strict=True)
        )
        return tuple((code, shares[name]) for code, name in names.items())

    def _check_documents(self, name: str, data: Any, *, source: bool = False) -> list[Any]:
        documents, n_features = inputs.as_documents(name, data), self._n_features[not source]
        if inputs.count_features(documents) != n_features:
            kind = f"have {n_features:,} features" if n_features else "be text"
            raise InputError(f"{name} must {kind}, like that language's documents in `fit`.")
        if isinstance(documents, list):
            return documents
        return [documents[row : row + 1] for row in range(documents.shape[0])]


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
    settings = state.settings
    options: dict[str, Any] = settings.learner_options() | {
        "gamma": settings.learner.gamma or "auto"
    }
    estimator = CrossLanguageClassifier(
        **options,
        class_shares=dict(settings.learner.class_shares) or None,
        strategy=settings.strategy,
        term_price=settings.learner.term_price,
        random_state=settings.seed,
    )
    with threadpool_limits(BLAS_THREADS):
        predictor, scale = fits.predictor, fits.target.scale
    estimator._start(fits.learner, inputs.duplicate_keys(list(predictor.featurized.task.sources)))
    estimator._predictor, estimator._scale = predictor, scale
    estimator._labels = state.target_labels
    estimator._skipped = {fits.items[i] for i in state.excluded}
    estimator.classes_, estimator._codes = np.array(state.classes), state.classes
    return estimator
