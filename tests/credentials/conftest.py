import os

import pytest
import yaml

from tests.recipes import recipe


@pytest.fixture(autouse=True)
def no_ambient_aws(monkeypatch, tmp_path):
    """No test may find this machine's keys, or ask a metadata service for some."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def documented():
    """The secret in one of the docs' recipes."""
    return lambda heading: yaml.safe_load(recipe("secrets.md", heading))["secrets"][0]
