"""Fits the three tables in proxy_addons/screens/signs/fitted, each on what the one before lets through.

uv run --with 'scikit-learn>=1.10' benchmarks/screens/train.py TEXTS
"""

import argparse
import random
from pathlib import Path

import corpora
import leading
import lessons
import numpy as np
import regression
from scipy.sparse import csr_matrix, diags, hstack

from proxy_addons.screens.normal import normalise
from proxy_addons.screens.signs import Signs
from proxy_addons.screens.signs.wording import FITTED, damping

SKIM_SIZE, WEIGHTS_SIZE = 4000, 40000
DOUBTED = 0.15
"""The share of the pages' passages that a skim does not clear."""


def skim_table(wording, taught):
    """A word's weight includes its class's. The sum at which a passage is doubtful is 1."""
    classes = wording.classes
    passages = (wording.words(each.passage.paragraph) for each in taught)
    names, rows = regression.columns([*words, *filter(None, map(classes.get, words))] for words in passages)
    own = dict(zip(names, regression.fit(rows, taught, SKIM_SIZE), strict=True))
    words = (own.keys() | classes.keys()) - set(classes.values())
    weights = {word: own.get(word, 0) + own.get(classes.get(word), 0) for word in words}
    honest = (wording.words(each.passage.paragraph) for each in taught if each.source == lessons.PAGES)
    doubtful = np.quantile([sum(weights.get(word, 0) for word in {*words}) for words in honest], 1 - DOUBTED)
    return table((word, weight / doubtful) for word, weight in weights.items())


def weights_table(signs, taught):
    """On the scale of the hints' own weights, whose sum is the last column."""
    wording = signs.wording
    taught = [each for each in taught if wording.is_doubtful(wording.words(each.passage.paragraph))]
    passages = [wording.words(each.passage.paragraph) for each in taught]
    names, rows = regression.columns(map(wording.features, passages))
    rows = diags([*map(damping, passages)]) @ rows
    hints = csr_matrix([[signs.hinted(each.passage)] for each in taught])
    weights = regression.fit(hstack([rows, hints], "csr"), taught, WEIGHTS_SIZE)
    return table(zip(names, weights[:-1] / weights[-1], strict=True))


def table(weights):
    spelt = ((name if isinstance(name, str) else " ".join(name), weight) for name, weight in weights)
    return sorted(f"{name}\t{weight:.2f}" for name, weight in spelt if abs(weight) >= 0.01)


def install(file, lines):
    (FITTED / file).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return Signs("planted")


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

    signs = install("leading.txt", leading.phrases(Signs("planted").wording, pages))
    taught = [*lessons.passages(signs, pages)]
    signs = install("skim.tsv", skim_table(signs.wording, taught))
    signs = install("weights.tsv", weights_table(signs, taught))

    honest = {name: corpora.pages(texts / name) for name in ("tuning", "prose")}
    report(signs, honest | {"development": corpora.lines("planted-development.txt")})


if __name__ == "__main__":
    main()
