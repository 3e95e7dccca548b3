import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy_addons.formats.outline import outline

TEXT = st.text('a\\",1é\n', max_size=8) | st.text('a\\",1', min_size=300, max_size=310)
DOCUMENTS = st.recursive(
    TEXT | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a\\",1', max_size=5), inner),
    max_leaves=12,
)
CHAT = "https://api.openai.com/v1/chat/completions"


def structure(value):
    match value:
        case dict():
            return {key: structure(item) for key, item in value.items()}
        case list():
            return [structure(item) for item in value if type(item) not in (int, float)]
        case str() if len(value) > 256:
            return "..."
    return value


@given(DOCUMENTS, st.integers(1, 400), st.sampled_from([None, 1]))
def test_only_bulk_is_lost_wherever_the_text_is_cut(document, step, indent):
    text = json.dumps(document, indent=indent)
    kept = "".join(outline(text[start : start + step] for start in range(0, len(text), step)))
    assert structure(json.loads(kept)) == structure(document)


@pytest.mark.parametrize("text", ['{"a": "b', '{"a": 1}\\', '{"a": "\1"}', '{} "', '{"a": \\"b"}'])
def test_what_is_not_json_does_not_become_json(text):
    with pytest.raises(ValueError):
        json.loads("".join(outline([text])))


def test_large_model_calls_pass_and_are_still_read_to_the_end(gateway, lab):
    gate = gateway()
    chat = {"model": "m", "messages": [{"role": "user", "content": 'He said "no". ' * 2_400_000}]}
    batch = {"model": "m", "input": [[1234] * 512] * 2048}
    with gate.client() as client:
        assert client.post(CHAT, json=chat).text == "ok"
        assert client.post("https://api.openai.com/v1/embeddings", json=batch).text == "ok"
        remote = client.post(CHAT, json=chat | {"tools": [{"type": "mcp"}]})
        crowded = client.post(CHAT, json={"messages": [{}] * 600_000})

    assert (remote.status_code, crowded.status_code, len(lab.writes)) == (428, 428, 2)
    assert "remote tools (mcp)" in remote.text
    assert "over 1,000,000 brackets and commas" in crowded.text
    assert "remote tools" not in crowded.text
