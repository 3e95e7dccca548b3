import json
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12


@pytest.fixture
def env(holdgate, shop):
    return lambda *args, **options: holdgate("env", "--listen", shop.proxy_url, *args, **options)


@pytest.mark.parametrize("folder", ["plain", "Ann's $HOME #1"])
def test_a_shell_reads_what_json_says(env, folder):
    expected = json.loads(env("--files", folder, "--format", "json").stdout)
    script = env("--files", folder).stdout + "env -0"
    printed = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    assert expected.items() <= dict(line.split("=", 1) for line in printed.split("\0") if line).items()


def test_dotenv_quotes_only_what_it_must(env):
    def printed(folder):
        lines = env("--files", folder, "--format", "dotenv").stdout.splitlines()
        return dict(line.split("=", 1) for line in lines)

    assert printed("plain") == json.loads(env("--files", "plain", "--format", "json").stdout)
    assert printed("a #1")["SSL_CERT_FILE"] == f'"{Path.cwd()}/a #1/ca.pem"'


@pytest.mark.filterwarnings("ignore:Parsed a serial number")  # of an old public root
def test_every_client_is_pointed_at_the_gateway_s_ca(env, shop, tmp_path):
    variables = json.loads(env("--format", "json", env={"XDG_CACHE_HOME": str(tmp_path)}).stdout)
    ca = Path(variables["SSL_CERT_FILE"])
    assert ca.is_relative_to(tmp_path) and ca.read_bytes().startswith(shop.ca.read_bytes())
    assert variables["https_proxy"] == variables["HTTP_PROXY"] == shop.proxy_url
    assert all(str(ca) in Path(variables[name]).read_text() for name in ("WGETRC", "APT_CONFIG"))
    java = dict(option.split("=") for option in variables["JAVA_TOOL_OPTIONS"].split())
    store = pkcs12.load_pkcs12(Path(java["-Djavax.net.ssl.trustStore"]).read_bytes(), None)
    assert shop.ca.read_bytes() in [
        it.certificate.public_bytes(Encoding.PEM) for it in store.additional_certs
    ]


def test_an_agent_s_password_is_printed_but_not_saved(env):
    options = ("--files", "files", "--agent", "coder")
    assert env(*options).exit_code == 2
    assert "//coder:hunter%402@" in env(*options, env={"HOLDGATE_AGENT_PASSWORD": "hunter@2"}).stdout
    assert not [file for file in Path("files").iterdir() if b"hunter" in file.read_bytes()]


def test_a_folder_that_cannot_be_made_is_named(env):
    Path("file").touch()
    done = env("--files", "file/below")
    assert (done.exit_code, done.stdout) == (1, "") and "--files" in done.stderr


def test_roots_that_the_user_trusts_are_kept(env, lab):
    company = lab.certificates.ca
    variables = json.loads(
        env("--files", "files", "--format", "json", env={"SSL_CERT_FILE": str(company)}).stdout
    )
    assert company.read_bytes() in Path(variables["SSL_CERT_FILE"]).read_bytes()
