"""Asks a person before a confidential word is sent anywhere, even in a write that a rule allows.

addons:
  - {path: confidential.py, options: {confidential_words: [Bluebird]}}
"""

from collections.abc import Sequence

from mitmproxy import ctx


def load(loader):
    loader.add_option("confidential_words", Sequence[str], [], "Words that need a person's approval.")


def request(flow):
    text = f"{flow.request.url} {flow.request.get_text(strict=False)}".casefold()
    for word in ctx.options.confidential_words:
        if word.casefold() in text:
            flow.comment = f"it mentions {word}"
            flow.intercept()
