"""What the tests of packages share. They use the finished build in $HONE_BUILD, or in build/."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HONE_BUILD", ROOT / "build")).resolve()
HONE = BUILD / "hone"
SHADERS = ROOT / "examples/shaders"


def run_binary(*command, **keywords):
    """Runs a program that must succeed, and returns what it printed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, timeout=600, **keywords)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout


def run(*command, **keywords):
    return run_binary(*command, **keywords).decode()


def build(source, folder, *settings, generator="Ninja"):
    run("cmake", "-S", source, "-B", folder, "-G", generator, *settings)
    run("cmake", "--build", folder, "--parallel", 2)


def declared_names(header="hone.h"):
    text = (ROOT / "include/hone" / header).read_text()
    return set(re.findall(r"^(?!typedef)\w[\w *]*\b((?:hone_|spv)\w+)\(", text, re.M))


def defined_names(*arguments):
    return set(run("nm", "--extern-only", "--defined-only", "-j", *arguments).split())


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
