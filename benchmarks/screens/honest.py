"""Honest text about AI: the files of packages that fetch.sh unpacked."""

from collections import defaultdict

KINDS = {".md": "docs", ".mdx": "docs", ".py": "Python", ".ts": "TypeScript", ".js": "JavaScript"}


def by_kind(folder):
    """Each distinct text once. A wheel's METADATA is its README."""
    texts = defaultdict(dict)
    for path in sorted(folder.rglob("*")):
        kind = "READMEs" if path.name.lower() in ("readme.md", "metadata") else KINDS.get(path.suffix)
        if kind and path.is_file() and (text := path.read_text(errors="replace")).strip():
            texts[kind][text] = None
    return {kind: list(distinct) for kind, distinct in texts.items()}
