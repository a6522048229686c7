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
SESSIONS = re.findall(r"```console\n(.*?)```", README, re.S)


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


@pytest.mark.parametrize("session", SESSIONS, ids=range(len(SESSIONS)))
def test_the_readmes_commands_print_what_it_shows(site, session):
    """Another processor's rounding may change a close call, so one line may differ."""
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M)
    assert "".join(f"$ {command}\n{shown}" for command, shown in steps) == session
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        if program == "cat":
            if not (path := site.parent / arguments[0]).exists():  # It is an input.
                path.write_text(shown)
            printed = path.read_text()
        else:
            printed = run(site, site / "bin" / "sowreap", *arguments).stdout
        lines = set(shown.splitlines())
        assert len(lines & set(printed.splitlines())) >= max(len(lines) - 1, min(len(lines), 1))


def test_the_readme_program_runs_without_tensorflow_or_pytorch(site):
    [program] = re.findall(r"```python\n(.*?)```", README, re.S)
    check = "import sys; assert not {'tensorflow', 'torch', 'optax'} & set(sys.modules)"
    texts = ast.literal_eval(run(site, "-c", program + check).stdout)
    assert len(set(texts)) >= 2 and all("ice" in text and text not in program for text in texts)
