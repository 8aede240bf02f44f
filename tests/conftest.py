"""CMake gives the build's folders in PYTHONPATH, PATH and GST_PLUGIN_PATH."""
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sh():
    """Runs a command, checks its exit status, and gives its output. For a failure it gives the message instead."""
    def run(command, status=0):
        done = subprocess.run(["bash", "-ceo", "pipefail", command], capture_output=True, stdin=subprocess.DEVNULL, timeout=200)
        assert done.returncode == status, (command, done.stdout[-2000:], done.stderr[-2000:])
        return done.stderr.decode() if status else done.stdout
    return run


@pytest.fixture
def make_clip(sh):
    def make(name, options="-pix_fmt yuv420p", frames=30, size="96x64"):
        sh(f"ffmpeg -v error -y -f lavfi -i testsrc2=size={size}:rate=25 -frames:v {frames} {options} -strict -1 {name}")
        return name
    return make


@pytest.fixture
def opening_of():
    """The first example of a page, with the checkout's assets at hand."""
    Path("assets").symlink_to(SOURCE / "assets")
    return lambda page: re.search(r"```\w+\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.S)[1]
