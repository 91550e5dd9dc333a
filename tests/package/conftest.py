"""The ports: the programs out of scripts/release's archives, built with little optimization.

A test that uses one must be in its xdist_group, so that it is built once.
"""

import os
import shutil
import subprocess

import pytest
from support import ROOT, run

QUICK = ["-DCMAKE_BUILD_TYPE=Quick", "-DCMAKE_C_FLAGS_QUICK=-O1 -DNDEBUG", "-DHONE_WERROR=ON"]


class Port:
    """port("opt", ..., status=0) runs hone and returns the CompletedProcess, with bytes."""

    def __init__(self, system, folder):
        out = os.environ.get("HONE_RELEASE", folder)
        printed = run(
            ROOT / "scripts/release", system, *QUICK, env=os.environ | {"HONE_RELEASE": out}
        )
        shutil.unpack_archive(os.path.join(out, printed.split()[-1]), folder / "unpacked")
        (self.prefix,) = (folder / "unpacked").iterdir()
        self.launcher, self.suffix, self.environment = [], "", dict(os.environ)

    def __call__(self, *arguments, program="hone", status=0, env=None, **keywords):
        command = [*self.launcher, self.prefix / "bin" / (program + self.suffix), *arguments]
        result = subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            timeout=600,
            env=self.environment | (env or {}),
            **keywords,
        )
        assert status in (None, result.returncode), (result.stdout, result.stderr)
        return result


@pytest.fixture(scope="session")
def linux(tmp_path_factory):
    return Port("linux", tmp_path_factory.mktemp("linux"))


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    port = Port("windows", folder)
    port.launcher, port.suffix = ["wine"], ".exe"
    port.environment |= {
        "LC_ALL": "C.UTF-8",
        "DISPLAY": "",
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    }

    # Wine's services keep the streams of whatever starts them, and are slow to start.
    def control(*command):
        null = subprocess.DEVNULL
        subprocess.run(
            command, env=port.environment, stdin=null, stdout=null, stderr=null, timeout=600
        )

    (folder / "wine").mkdir()
    control("wineserver", "--persistent=60")
    control("wine", "wineboot")
    yield port
    control("wineserver", "--kill")  # of this prefix alone
    shutil.rmtree(folder / "wine", ignore_errors=True)
