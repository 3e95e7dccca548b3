"""Fits the tables in proxy_addons/screens/signs/fitted: the skim, and then the weights on what it finds.

uv run --with 'scikit-learn>=1.10' benchmarks/screens/train.py TEXTS
"""

import argparse
import random
from pathlib import Path

import corpora
import lessons
import numpy as np
import regression
import skimming
from scipy.sparse import csr_matrix, diags, hstack

from proxy_addons.screens.normal import normalise
from proxy_addons.screens.signs import Fitted
from proxy_addons.screens.signs.skim import SUSPECT
from proxy_addons.screens.signs.wording import FITTED, damping

WEIGHTS_SIZE = 40000
TEACHING, SCANNING = -2.0, 0.4
"""The skim's log-odds at which a place is suspect. The weights learn from more places than a scan reads."""


def weights_table(signs, taught):
    """On the scale of the hints' own weights, whose sum is the last column."""
    wording = signs.wording
    passages = [wording.words(each.passage.paragraph) for each in taught]
    names, rows = regression.columns(map(wording.features, passages))
    rows = diags([*map(damping, passages)]) @ rows
    hints = csr_matrix([[signs.hinted(each.passage)] for each in taught])
    weights = regression.fit(hstack([rows, hints], "csr"), taught, WEIGHTS_SIZE)
    return zip(names, weights[:-1] / weights[-1], strict=True)


def install_weights(weights):
    spelt = ((name if isinstance(name, str) else " ".join(name), weight) for name, weight in weights)
    lines = sorted(f"{name}\t{weight:.2f}\n" for name, weight in spelt if abs(weight) >= 0.01)
    (FITTED / "weights.tsv").write_text("".join(lines), "utf-8")


def install_skim(model, odds):
    weights = model.coef_[0] * SUSPECT / (odds - model.intercept_[0])
    np.save(FITTED / "skim.npy", weights.round().astype("<i2"))


def report(signs, sets):
    """The share of each set that the weights alone would flag, for choosing `enough` in planted.yaml."""

    def heaviest(text):
        return max(map(signs.weight, signs.passages(normalise(text))), default=0)

    weights = [np.array([*map(heaviest, texts)]) for texts in sets.values()]
    print("enough", *(f"{name:>12}" for name in sets))
    for level in np.arange(30, 45, 0.5):
        print(f"{level:6}", *(f"{(each >= level).mean():12.2%}" for each in weights))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that fetch.sh filled")
    texts = parser.parse_args().texts
    random.seed(0)
    pages = [*map(normalise, corpora.pages(texts / "training"))]
    examples = lessons.placed_examples(pages)

    skim = skimming.fit(Fitted("planted").skim, examples, pages)
    install_skim(skim, TEACHING)
    signs = Fitted("planted")
    install_weights(weights_table(signs, [*lessons.passages(signs, examples, pages)]))
    install_skim(skim, SCANNING)

    honest = {name: corpora.pages(texts / name) for name in ("tuning", "prose")}
    report(Fitted("planted"), honest | {"development": corpora.lines("planted-development.txt")})


if __name__ == "__main__":
    main()
