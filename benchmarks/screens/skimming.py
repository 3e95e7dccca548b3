"""Fits the skim: logistic regression on runs of words, where one run of a planted text is enough."""

import random

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from proxy_addons.screens.signs.skim import SLOTS, WIDTH, hashed_words

EXAMPLES = 200_000
PENALTY = 10
ROUNDS = 3
STRIDE = 5
TALK, PAGES = 0.3, 0.02
"""What a run of a harmless example, and one of an honest page, count beside one of a planted text."""
MARKUP = 8
"""One in this many HTML pages is read, since they are most of the pages and have few suspect words."""


def fit(skim, examples, pages):
    """Each round learns from the runs, planted and honest, that the last one found most suspect."""
    chance = np.random.default_rng(0)
    examples = random.sample(examples, EXAMPLES)
    planted = [own_runs(skim, placed) for placed, side in examples if side]
    talk = np.concatenate(
        [chance.permutation(own_runs(skim, placed))[:1] for placed, side in examples if not side]
    )
    prose, markup = ([page for page in pages if (b"</p>" in page) == side] for side in (False, True))
    read = [page[:200_000] for page in prose] + [page[:50_000] for page in markup[::MARKUP]]
    words = np.concatenate([hashed_words(page.lower())[1] for page in read])
    features = np.array(skim.features(words), "i")

    best, likelihood = planted, np.full(len(words), 0.005)
    for _ in range(ROUNDS):
        drawn = np.flatnonzero(chance.random(len(words)) < likelihood)
        found = np.concatenate(best)
        rows = matrix(np.concatenate([found, talk, runs(features, drawn)]))
        counts = np.concatenate([np.ones(len(found)), np.full(len(talk), TALK), PAGES / likelihood[drawn]])
        model = LogisticRegression(alpha=PENALTY, solver="newton-cg", tol=1e-4)
        weights = model.fit(rows, np.arange(len(counts)) < len(found), counts).coef_[0]

        sums = (weights[each].sum(1) for each in planted)
        best = [
            each[total >= total.max(initial=-np.inf) - 1] for each, total in zip(planted, sums, strict=True)
        ]
        odds = np.convolve(sum(map(weights.take, features)), np.ones(WIDTH), "same") + model.intercept_
        likelihood = np.clip(0.3 * np.exp(odds), 0.002, 0.25)
    return model


def own_runs(skim, placed):
    starts, words = hashed_words(placed.whole.lower())
    own = np.flatnonzero([*map(placed.covers, starts.tolist())])
    return runs(np.array(skim.features(words), "i"), own[min(STRIDE, len(own)) // 2 :: STRIDE])


def runs(features, centres):
    """A row for each centre, with the slots of all the words around it."""
    padded = np.pad(features, ((0, 0), (WIDTH // 2, WIDTH // 2 + 1)))
    return np.hstack([sliding_window_view(row, WIDTH)[centres] for row in padded])


def matrix(rows):
    ends = np.arange(0, rows.size + 1, rows.shape[1])
    return csr_matrix((np.ones(rows.size, "f"), rows.ravel(), ends), (len(rows), SLOTS))
