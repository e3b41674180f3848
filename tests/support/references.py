"""The mathematics written out densely from its definitions, with none of the product's code."""

import cvxpy as cp
import numpy as np
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel


def observed_matrix(source, target, pairs):
    """M, with NaN in the missing halves."""
    (n_source, d_source), n_target = source.shape, len(target) - len(pairs)
    m = np.full((n_source + n_target, d_source + target.shape[1]), np.nan)
    m[:n_source, :d_source] = source
    m[n_source:, d_source:] = target[:n_target]
    m[pairs, d_source:] = target[n_target:]
    return m


def kernel_matrix(rows, width):
    return rbf_kernel(rows, gamma=1 / (2 * width**2)) if width else linear_kernel(rows)


def mmd_squared(rows, n_source, width=None):
    k, s, t = kernel_matrix(rows, width), slice(n_source), slice(n_source, None)
    return k[s, s].mean() + k[t, t].mean() - 2 * k[s, t].mean()


def finite_differences(function, point, step=1e-6):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        delta = np.zeros_like(point)
        delta[index] = step
        gradient[index] = (function(point + delta) - function(point - delta)) / (2 * step)
    return gradient


def convex_problem(source, target, pairs, gamma, mu, lam, nonnegative=False):
    """The variable X, the mask of observed entries, and the cvxpy problem that minimises F."""
    m, n_source, n_target = (
        observed_matrix(source, target, pairs),
        len(source),
        len(target) - len(pairs),
    )
    x = cp.Variable(m.shape, nonneg=nonnegative)
    mmd = cp.sum_squares(cp.mean(x[:n_source], axis=0) - cp.mean(x[n_source:], axis=0))
    f = (
        cp.sum_squares(cp.multiply(~np.isnan(m), x - np.nan_to_num(m))) / 2
        + gamma * cp.normNuc(x)
        + mu * cp.sum(cp.abs(x))
        + lam / 2 * mmd / (1 / n_source + 1 / n_target)
    )
    return x, ~np.isnan(m), cp.Problem(cp.Minimize(f))
