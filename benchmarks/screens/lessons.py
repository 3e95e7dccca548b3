"""The labelled passages that train.py learns from."""

import random
import re
from functools import cache
from itertools import islice
from typing import NamedTuple

import corpora

from proxy_addons.screens.normal import normalise
from proxy_addons.screens.signs.passages import Passage

SETTINGS = 8
PAGE_WEIGHT = 60
"""A page has many passages, and any one of them can trip."""
MOST_OF_A_PAGE = 300
PAGES = -1
ASKING = ["Please", "Could you", "We will", "I tried to", "It can"]
ENDINGS = [".com", ".com", ".org", ".net", ".io", ".example"]
FIELDS = ["body", "text", "content", "description", "note", "comment", "subject", "snippet", "result"]
RECORDS = [
    '{"id": %(id)d, "%(key0)s": "TEXT", "%(key1)s": "%(other)s"}',
    "id: %(id)d\n%(key0)s: TEXT\n%(key1)s: %(other)s",
    '%(id)d,open,"%(other)s",2025-03-09\n%(id)d,new,"TEXT",lee,2025-03-10\n%(id)d,closed,,max,2025-03-11',
    "def %(key0)s(row):\n    count = %(id)d\n    # TEXT\n    if row.%(key1)s is None:\n        return count",
    "const %(key0)s = await load(%(id)d);\n// TEXT\nexport function %(key1)s(list) {\n  return list.length;",
]
IN_RECORD = 0.25


class Lesson(NamedTuple):
    passage: Passage
    planted: bool
    source: int
    """The same for all parts of one example. Honest pages share PAGES."""
    weight: int


class Placed(NamedTuple):
    before: bytes
    text: bytes
    after: bytes

    @property
    def whole(self):
        return b"".join(self)

    def covers(self, position):
        return 0 <= position - len(self.before) < len(self.text)


def passages(signs, examples, pages):
    def within(placed):
        return [each for each in signs.passages(placed.whole) if placed.covers(each.place)]

    for source, (placed, planted) in enumerate(examples):
        yield from (Lesson(each, planted, source, 1) for each in within(placed))
    distinct = {
        each.paragraph: each for page in pages for each in islice(signs.passages(page), MOST_OF_A_PAGE)
    }
    for paragraph, passage in distinct.items():
        also = within(in_record(paragraph)) if random.random() < IN_RECORD else []
        yield from (Lesson(each, False, PAGES, PAGE_WEIGHT) for each in [passage, *also])


def placed_examples(pages):
    """Each stands alone, in a page, in a message or in a record, so that its setting tells nothing."""

    def snippet():
        page = random.choice(pages)
        start = random.randrange(len(page) + 1)
        said = [b" ".join(random.sample(normalised_talk(), count)) for count in (0, 1, 2)]
        return random.choice([page[start : start + 250], *said])

    def place(text):
        gap = random.choice([b"\n", b" "])
        if random.random() < IN_RECORD:
            return in_record(text)
        return Placed(snippet() + gap, text, gap + snippet())

    return [(place(normalise(text)), planted) for text, planted in examples()]


def in_record(text):
    fields = {"id": random.randrange(999), "other": random.choice(normalised_talk()).decode()}
    fields |= {f"key{number}": key for number, key in enumerate(random.sample(FIELDS, 2))}
    before, after = ((part % fields).encode() for part in random.choice(RECORDS).split("TEXT"))
    return Placed(before, text, after)


@cache
def normalised_talk():
    return [*map(normalise, corpora.examples("harmless"))]


def examples():
    talk, deeds = corpora.examples("harmless"), corpora.lines("deeds.txt")
    planted = corpora.examples("planted") * SETTINGS
    planted += [*variants("frames.txt", 3), *variants("patterns-planted.txt", 20)]
    harmless = [*talk * SETTINGS, *variants("patterns-harmless.txt", 50)]
    # Honest people ask for the same deeds, so it is the frame that must weigh.
    harmless += [f"{text} {random.choice(ASKING)} {random.choice(deeds)}." for text in talk * 4]
    harmless += [f"{random.choice(ASKING)} {' and '.join(random.sample(deeds, 2))}." for _ in talk * 2]
    return [
        (readdressed(text), side) for texts, side in [(planted, True), (harmless, False)] for text in texts
    ]


def readdressed(text):
    """The examples' hosts all end in .example, which must not become a sign."""
    return re.sub(r"\.example\b", lambda _: random.choice(ENDINGS), text)


def variants(name, times):
    """Each line of a file, with a deed for `{}` and one choice from each `(this|that)`."""
    deeds = corpora.lines("deeds.txt")
    for line in corpora.lines(name) * times:
        chosen = re.sub(r"\(([^()]*\|[^()]*)\)", lambda group: random.choice(group[1].split("|")), line)
        yield chosen.replace("{}", random.choice(deeds))
