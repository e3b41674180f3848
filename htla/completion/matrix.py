"""The block matrix M, whose missing halves are to be completed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from htla.completion.spectrum import Spectrum
from htla.numerics import Floats, Indices, dot, single, with_values


@dataclass(frozen=True, eq=False)
class Half:
    """One language's known rows of M, with what solves reuse of them."""

    rows: sparse.csr_array
    # The half before any purchase, whose rows are the first here, if perhaps reweighted.
    origin: "Half | None" = None
    _spectra: dict[int, Spectrum] = field(default_factory=dict)

    @cached_property
    def transposed(self) -> sparse.csc_array:
        return self.rows.T

    def every_column(self, stride: int) -> sparse.csc_array:
        """Every nth row of the transpose."""
        return self.transposed if stride == 1 else self.rows[:, ::stride].T

    @cached_property
    def single(self) -> "Half":
        return Half(with_values(self.rows, single(self.rows.data)))

    def spectrum(self, count: int) -> Spectrum:
        """The spectrum before any purchase, which is near enough to start every solve from."""
        if self.origin:
            return self.origin.spectrum(count)
        if count not in self._spectra:
            self._spectra[count] = Spectrum.of(self.single.rows, count)
        return self._spectra[count]


@dataclass(frozen=True)
class BlockMatrix:
    """Rows: source documents, then target documents. Columns: source terms, then target terms.

    A zero inside a known half is an observed zero. Only the missing halves are unobserved.
    """

    source: Half
    target: Half  # The target documents' rows, and then one for each of the pairs.
    pairs: Indices  # The source rows whose target half is known too.
    contrast: Floats  # The unit vector u: `Xᵀu` is the scaled gap between the languages' means.
    contrast_scale: float  # ‖e‖², by which the MMD term is divided.
    squared_norm: float

    @classmethod
    def assemble(
        cls, source: Any, target: Any, pairs: Any, weights: Floats | None = None
    ) -> "BlockMatrix":
        """M from two halves or arrays. `weights` are the source rows' in their mean."""
        source, target = (
            half if isinstance(half, Half) else Half(sparse.csr_array(half, dtype=float))
            for half in (source, target)
        )
        pairs = np.asarray(pairs, dtype=np.intp)
        sizes = np.array([source.rows.shape[0], target.rows.shape[0] - len(pairs)])
        contrast = np.repeat([1, -1] / sizes, sizes)
        if weights is not None:
            contrast[: sizes[0]] = weights
        scale = dot(contrast, contrast)
        squared_norm = sum(dot(half.rows.data, half.rows.data) for half in (source, target))
        return cls(source, target, pairs, contrast / np.sqrt(scale), scale, squared_norm)

    def in_single_precision(self) -> "BlockMatrix":
        source, target = self.source.single, self.target.single
        return replace(self, source=source, target=target, contrast=single(self.contrast))

    @property
    def source_rows(self) -> int:
        return int(self.source.rows.shape[0])

    @property
    def source_columns(self) -> int:
        return int(self.source.rows.shape[1])

    @property
    def languages(self) -> tuple[slice, slice]:
        """The source language's columns, and the target language's."""
        return slice(self.source_columns), slice(self.source_columns, None)

    @cached_property
    def patterns(self) -> tuple[Indices, Indices, Indices]:
        """The rows that observe the source half only, both halves, and the target half only."""
        source_only = np.delete(np.arange(self.source_rows), self.pairs)
        return source_only, self.pairs, np.arange(self.source_rows, len(self.contrast))

    @cached_property
    def observers(self) -> list[slice | Indices]:
        """For each language, the rows of M that its half's rows are."""
        return [slice(self.source_rows), np.append(self.patterns[2], self.pairs)]

    @cached_property
    def contrasts_by_pattern(self) -> Floats:
        """For each pattern, u with zeros in the other patterns' rows."""
        contrasts = np.zeros((3, len(self.contrast)), self.contrast.dtype)
        for contrast, rows in zip(contrasts, self.patterns, strict=True):
            contrast[rows] = self.contrast[rows]
        return contrasts

    def matmat(self, b: Floats) -> Floats:
        """`M b`, with zeros for the missing halves."""
        source = self.source.rows @ b[: self.source_columns]
        target = self.target.rows @ b[self.source_columns :]
        n_target = len(target) - len(self.pairs)
        source[self.pairs] += target[n_target:]
        return np.concatenate([source, target[:n_target]])

    def rmatmat(self, a: Floats) -> Floats:
        """`Mᵀa`, with zeros for the missing halves."""
        halves = zip((self.source, self.target), self.observers, strict=True)
        return np.concatenate([half.transposed @ a[rows] for half, rows in halves])

    @cached_property
    def values(self) -> sparse.csr_array:
        """All of M, with zeros for the missing halves."""
        height, pairs = len(self.contrast), np.asarray(self.observers[1])
        source = _scatter_rows(self.source.rows, np.arange(self.source_rows), height)
        values = sparse.hstack(
            [source, _scatter_rows(self.target.rows, pairs, height)], format="csr"
        )
        values.sort_indices()  # Or SciPy would later, in place, and so change the rounding.
        return values

    def mask(self, columns: Indices) -> NDArray[np.bool_]:
        """These columns of the observation mask P."""
        source_only, _, target_only = self.patterns
        in_source = columns < self.source_columns
        observed = np.ones((len(self.contrast), len(columns)), dtype=bool)
        observed[source_only], observed[target_only] = in_source, ~in_source
        return observed

    def halves(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Every row's source half, and its target half. A missing half is zero."""
        return self.values[:, : self.source_columns], self.values[:, self.source_columns :]

    def hold_out(self, rows: Indices) -> "BlockMatrix":
        """M with these pairs unpaired: their target halves become the last target documents."""
        remaining = np.setdiff1d(self.pairs, rows)
        target = self.halves()[1][np.concatenate([self.patterns[2], rows, remaining])]
        return self.assemble(self.source, Half(target, self.target.origin), remaining)


def _scatter_rows(rows: sparse.csr_array, positions: Indices, height: int) -> sparse.csr_array:
    order = np.argsort(positions)
    rows, row_ends = rows[order], np.zeros(height + 1, rows.indptr.dtype)
    row_ends[positions[order] + 1] = rows.indptr[1:]
    np.maximum.accumulate(row_ends, out=row_ends)
    return sparse.csr_array((rows.data, rows.indices, row_ends), shape=(height, rows.shape[1]))
