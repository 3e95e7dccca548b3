import pytest
from click.testing import CliRunner

from proxy_addons.cli import main


@pytest.fixture
def holdgate(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, after saving `policy` there."""
    monkeypatch.chdir(tmp_path)

    def run(*args, policy=None, **options):
        if policy:
            (tmp_path / "policy.yaml").write_bytes(policy.encode() if isinstance(policy, str) else policy)
            monkeypatch.setenv("HOLDGATE_POLICY", "policy.yaml")
        return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False, **options)

    return run
