"""The wheel, installed outside the checkout, and the README's examples run against it.

The dependencies are this environment's. `make check-install` installs those afresh too.
"""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
CONSOLE = "".join(re.findall(r"```console\n(.*?)```", README, re.S))
EXAMPLES = re.findall(r"^\$ \.venv/bin/sowreap (.*)\n((?:[^$].*\n)+)", CONSOLE, re.M)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    # A copy, since building leaves files behind.
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "runs", "build"))
    options = ["--no-deps", "--no-build-isolation", "--no-index", f"--target={folder / 'site'}"]
    pip = [sys.executable, "-m", "pip", "install"]
    subprocess.run([*pip, *options, folder / "source"], check=True)
    return folder / "site"


def run(site, *arguments):
    place = {"cwd": site.parent, "env": os.environ | {"PYTHONPATH": str(site)}}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **place)
    assert done.returncode == 0, done.stderr
    return done


def test_it_takes_no_common_name_and_holds_every_file(site):
    packages = {path.parent.name for path in site.glob("*/__init__.py")}
    assert packages == {
        "cpgn_jax",
        "input_pipeline",
        "paracore",
        "sowreap",
        "sowreap_cli",
        "sowreap_jax",
    }
    for package in packages - {"sowreap_cli"}:
        own = (p for p in (ROOT / package).rglob("*.*") if p.suffix != ".pyc")
        assert [path for path in own if not (site / path.relative_to(ROOT)).exists()] == []
    found = run(site, "-c", "import sowreap_cli.configs as c; print(c.__file__)").stdout
    assert found.startswith(str(site))


def test_every_command_in_the_readme_is_found():
    assert len(EXAMPLES) == CONSOLE.count("$ .venv") >= 2


@pytest.mark.parametrize(("command", "shown"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_a_readme_command_prints_what_it_shows(site, command, shown):
    """Another processor's rounding may change a close call, so one line may differ."""
    printed = run(site, site / "bin" / "sowreap", *shlex.split(command)).stdout.splitlines()
    assert len(set(shown.splitlines()) & set(printed)) >= max(len(shown.splitlines()) - 1, 1)


def test_the_readme_program_runs_without_tensorflow_or_pytorch(site):
    [program] = re.findall(r"```python\n(.*?)```", README, re.S)
    check = "import sys; assert not {'tensorflow', 'torch', 'optax'} & set(sys.modules)"
    texts = ast.literal_eval(run(site, "-c", program + check).stdout)
    assert len(set(texts)) >= 2 and all("ice" in text and text not in program for text in texts)
