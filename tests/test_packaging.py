"""An install works outside the checkout, with no Node."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
USE = """
import pathlib, shapeviz as sv
assert pathlib.Path(sv.__file__).with_name("py.typed").exists()
assert "DecompressionStream" in sv.show((40, 60)).to_html()
print(sv.__file__)
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(source, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": str(tmp_path / "bin")}}
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT, **options)
        (package,) = (tmp_path / "dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--target", "site", package, **options)
    options["env"]["PYTHONPATH"] = str(tmp_path / "site")
    assert Path(run(sys.executable, "-c", USE, **options).strip()).is_relative_to(tmp_path)
