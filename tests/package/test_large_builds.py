"""The recipes of docs/large-builds.md, as they are printed."""

import os
import re
import shutil
import subprocess

import pytest
from support import BUILD, HONE, ROOT, SHADERS, run, tree

# Stands in for ssh: runs the command here, in a folder that plays the host's home. Like sshd, it
# makes a new environment; parallel runs the job with the SHELL that it finds there.
FAKE_SSH = """#!/bin/sh
host=$1
shift
[ "$1" != -- ] || shift
cd "$(dirname "$0")/$host" && exec env -i HOME="$PWD" PATH="$PATH" SHELL=/bin/sh sh -c "$*"
"""


def recipe(language):
    page = (ROOT / "docs/large-builds.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", page, re.S)[1]


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)


def test_ninja(tmp_path):
    shutil.copytree(SHADERS, "shaders")
    (tmp_path / "build.ninja").write_text(recipe("ninja"))
    run("ninja")
    assert set(tree(tmp_path / "out")) == {"lighting.spv", "uber-blurred.spv"}
    assert "no work to do" in run("ninja")


def test_results_do_not_depend_on_the_folder(tmp_path):
    shutil.copy(SHADERS / "uber.frag", "renamed.frag")
    run(HONE, "opt", "renamed.frag", SHADERS / "uber.frag", "-o", "out")
    results = tree(tmp_path / "out")
    assert results["renamed.frag.spv"] == results["uber.frag.spv"]


def test_parallel_repeats_only_what_failed(tmp_path, monkeypatch):
    ssh = tmp_path / "ssh"
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("PARALLEL_SSH", str(ssh))
    monkeypatch.delenv("SHELL", raising=False)
    ssh.write_text(FAKE_SSH)
    ssh.chmod(0o755)
    (tmp_path / "left").mkdir()
    (tmp_path / "right").mkdir()
    (tmp_path / "hosts").write_text("left\nright\n")
    run(HONE, "opt", "-O0", SHADERS / "uber.frag", "-o", "shaders/a/")
    for name in "bc":
        shutil.copytree("shaders/a", f"shaders/{name}")

    (tmp_path / "shaders/b/bad.spv").write_text("not a module")
    first = subprocess.run(["sh", "-c", recipe("sh")], capture_output=True, text=True, timeout=120)
    assert first.returncode == 1 and "shaders/b/bad.spv: word 0" in first.stderr
    (tmp_path / "shaders/b/bad.spv").unlink()
    run("sh", "-c", recipe("sh"))

    jobs = re.findall(r"out/(\w)$", (tmp_path / "jobs.log").read_text(), re.M)
    assert sorted(jobs) == ["a", "b", "b", "c"]
    run(HONE, "opt", "shaders", "-o", "expected")
    assert tree(tmp_path / "out") == tree(tmp_path / "expected")
