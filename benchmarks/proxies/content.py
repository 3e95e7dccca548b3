"""What the origin serves. It is fetched once, before the network is sealed, and then kept."""

import json
import random
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from pydoc_data.topics import topics

import httpx
from packaging.utils import parse_wheel_filename

URL = "https://www.shop.com"
MODELS = "api.openai.com"
KEPT = Path.home() / ".cache/holdgate-benchmarks"
PYTHON_PACKAGES = ("flask", "numpy", "pandas", "requests", "rich", "sqlalchemy")
NPM_PACKAGES = ("eslint@9", "express@5", "lodash@4")


def prepare() -> Path:
    for make in (_files, _git, _python, _npm):
        folder = KEPT / make.__name__.strip("_")
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            (folder / "done").touch()
    return KEPT


def _run(*command: object, **options: object) -> bytes:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, **options).stdout


def _files(folder: Path) -> None:
    (folder / "page.html").write_bytes(f"<p>{topics['objects']}".encode()[:1024])
    with (folder / "200MB.bin").open("wb") as large:
        large.writelines(random.randbytes(1_000_000) for _ in range(200))
    with (folder / "1GB.bin").open("wb") as sparse:
        sparse.truncate(10**9)


def _git(folder: Path) -> None:
    """Python's standard library as a repository. A clone's two answers are recorded, for nginx to serve."""
    git = ("git", f"--git-dir={folder}/bare", "-c", "user.name=bench", "-c", "user.email=bench@example.com")
    tree = (*git, "--work-tree", sysconfig.get_path("stdlib"))
    _run(*git, "init", "--bare")
    _run(*tree, "add", "--", ":/", ":!*__pycache__*", ":!*site-packages*")
    _run(*tree, "commit", "-m", "All")
    serve = ("git", "upload-pack", "--stateless-rpc", folder / "bare")
    (folder / "refs").write_bytes(b"001e# service=git-upload-pack\n0000" + _run(*serve, "--advertise-refs"))
    want = b"want %s side-band-64k ofs-delta no-progress\n" % _run(*git, "rev-parse", "HEAD").strip()
    (folder / "pack").write_bytes(_run(*serve, input=b"%04x%s00000009done\n" % (len(want) + 4, want)))


def _python(folder: Path) -> None:
    _run(sys.executable, "-m", "venv", folder / "venv")
    _run(folder / "venv/bin/pip", "download", "--only-binary=:all:", "--dest", folder, *PYTHON_PACKAGES)
    for wheel in folder.glob("*.whl"):
        project = folder / parse_wheel_filename(wheel.name)[0]
        project.mkdir()
        (project / "index.html").write_text(f'<!DOCTYPE html><a href="../{wheel.name}">{wheel.name}</a>')


def _npm(folder: Path) -> None:
    _run("npm", "install", "--package-lock-only", "--prefix", folder, *NPM_PACKAGES)
    locked = json.loads((folder / "package-lock.json").read_text())["packages"]
    wanted = {(path.rpartition("node_modules/")[2], it["version"]) for path, it in locked.items() if path}
    registry = _run("npm", "config", "get", "registry").decode().strip()
    with httpx.Client(base_url=registry, follow_redirects=True, timeout=120) as client:
        for name in {name for name, _ in wanted}:
            listing = client.get(name).raise_for_status().json()
            (folder / name).mkdir(parents=True)
            for version, release in listing["versions"].items():
                if (name, version) in wanted:
                    (folder / name / f"{version}.tgz").write_bytes(
                        client.get(release["dist"]["tarball"]).content
                    )
                release["dist"]["tarball"] = f"{URL}/npm/{name}/{version}.tgz"
            (folder / name / "listing.json").write_text(json.dumps(listing))
