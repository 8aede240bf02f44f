"""CMake gives the build's folders in PYTHONPATH, PATH and GST_PLUGIN_PATH."""
import json
import re
import subprocess
from pathlib import Path

import numpy as np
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
def ff(sh):
    return lambda arguments: sh(f"ffmpeg -nostdin -v error -y {arguments}")


@pytest.fixture
def run(sh):
    """Runs wavebrook, and gives its notes."""
    return lambda arguments: sh(f"wavebrook {arguments} --overwrite -q 2>&1").decode()


@pytest.fixture
def probe(sh):
    """Gives what FFmpeg finds in a file's first track of a kind."""
    return lambda name, kind="v": json.loads(sh(f"ffprobe -v error -of json -show_streams -select_streams {kind} {name}"))["streams"][0]


@pytest.fixture
def pixels(ff, probe):
    """Gives a file's first frame as FFmpeg converts it, by default to 8-bit RGB by the file's labels."""
    def read(name, format="rgb24", filters="scale=in_color_matrix=auto:flags=accurate_rnd+full_chroma_int"):
        samples = ff(f"-i {name} -frames:v 1 -vf {filters} -pix_fmt {format} -f rawvideo -")
        stream = probe(name)
        return np.frombuffer(samples, np.uint8).reshape(stream["height"], stream["width"], -1).astype(int)
    return read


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
