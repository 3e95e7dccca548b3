"""Logistic regression on sparse features, where one passage of a planted text is enough."""

from array import array
from collections import defaultdict
from itertools import count

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression

PENALTY = 15
FEWEST_PASSAGES = 14
NO_DOUBT = -8
"""Honest passages with lower log-odds than this teach nothing."""


def sparse(rows):
    """A matrix of ones, from the column numbers in each row."""
    numbers, ends = array("i"), [0]
    for row in rows:
        numbers.extend(row)
        ends.append(len(numbers))
    return csr_matrix((np.ones(len(numbers), "f"), numbers, ends))


def columns(passages):
    """The features that are common enough, and which passages have each."""
    number = defaultdict(count().__next__)
    rows = sparse(set(map(number.__getitem__, features)) for features in passages)
    names, common = list(number), np.flatnonzero(np.bincount(rows.indices) >= FEWEST_PASSAGES)
    return [names[column] for column in common], rows[:, common]


def fit(rows, lessons, size):
    """A second fit keeps the `size` features that mattered most in the first."""
    _, planted, source, weight = zip(*lessons, strict=True)
    planted, source, weight = np.array(planted), np.array(source), np.array(weight)
    # A feature is held back the less, the more it leans to one side.
    towards, away = (rows.T @ (weight * side) + 5 for side in (planted, ~planted))
    scale = abs(np.log(towards / towards.sum() * away.sum() / away)) ** 0.5
    scaled, chosen, kept = rows @ diags(scale), np.full(len(planted), True), np.arange(len(scale))
    for _ in range(2):
        model = LogisticRegression(alpha=PENALTY, solver="newton-cg", tol=2e-5)
        weights = np.zeros(len(scale))
        weights[kept] = model.fit(scaled[chosen][:, kept], planted[chosen], weight[chosen]).coef_[0]
        kept = np.sort(np.argsort(-abs(weights))[:size])
        odds, best = scaled @ weights + model.intercept_, np.full(source.max() + 1, -np.inf)
        np.maximum.at(best, source[planted], odds[planted])
        chosen = np.where(planted, odds >= best[source], odds > NO_DOUBT)
    return weights * scale
