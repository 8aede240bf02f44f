"""An input that cannot be read again is a recording, and what was coded of it stays."""
import json
import os
import subprocess
import time
from pathlib import Path

import pytest


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def frames_in(sh):
    return lambda name: int(sh(f"ffprobe -v quiet -count_packets -show_entries stream=nb_read_packets -of csv=p=0 {name} || true") or 0)


@pytest.fixture
def record(make_clip):
    """Starts a job on a pipe that stays open after 100 frames."""
    clip = Path(make_clip("in.y4m", frames=100)).read_bytes()
    jobs = []

    def start(arguments):
        jobs.append(subprocess.Popen(["wavebrook", *arguments.split(), "-", "-q"], stdin=subprocess.PIPE, stderr=subprocess.PIPE))
        jobs[-1].stdin.write(clip)
        jobs[-1].stdin.flush()
        return jobs[-1]
    yield start
    for job in jobs:
        job.kill()
        job.communicate()


@pytest.mark.parametrize("job, kept", [("encode -o r.mov", 90), ("encode --profile ffv1 -o r.mkv", 80), ("filter -o r.mp4", 10),
                                       ("filter --live -o r.mp4", 80)])
def test_a_killed_job_leaves_what_plays(job, kept, record, frames_in, ff):
    running, name = record(f"{job} --threads 2"), job.split()[-1]
    wait_for(lambda: frames_in(name) >= kept)
    running.kill()
    assert len(ff(f"-i {name} -pix_fmt gray -f rawvideo -")) >= kept * 96 * 64


@pytest.mark.parametrize("options", ["-o r.mov", "-o r.mkv --profile dirac --gop 8 --lossless", "-o r.mkv --profile ffv1"])
def test_a_full_disk_leaves_an_intact_file(options, make_clip, sh):
    make_clip("in.y4m", frames=200)
    assert "File too large" in sh(f"prlimit --fsize=100000 wavebrook encode - {options} < in.y4m", 1)
    verdict = json.loads(sh(f"wavebrook verify --strict --json {options.split()[1]}"))["files"][0]
    assert verdict["frames"] >= 8


def test_a_failure_keeps_the_earlier_file_too(make_clip, sh, frames_in):
    make_clip("in.y4m", frames=20)
    Path("r.mkv").write_text("earlier")
    assert "r.partial.mkv" in sh("head -c -9 in.y4m | wavebrook encode - -o r.mkv --strict --overwrite", 1)
    assert Path("r.mkv").read_text() == "earlier" and frames_in("r.partial.mkv") > 0


def test_nothing_takes_a_running_recording_away(record, sh, frames_in):
    running = record("encode -o r.mkv")
    wait_for(lambda: frames_in("r.mkv") > 0)
    assert "another run is writing it" in sh("wavebrook encode in.y4m -o r.mkv --overwrite", 1)
    sh("echo other > other; mv other r.mkv")
    assert b"r.partial.mkv" in running.communicate()[1]
    assert Path("r.mkv").read_text() == "other\n" and frames_in("r.partial.mkv") == 100


@pytest.mark.parametrize("arguments", ["idle -o r.mkv", "in.y4m -o idle.vc2", "in.y4m -o -"])
def test_one_signal_ends_a_job_whose_pipe_blocks(arguments, make_clip):
    make_clip("in.y4m", frames=200)
    for name in ("idle", "idle.vc2"):
        os.mkfifo(name)
    with subprocess.Popen(["wavebrook", "encode", "--live", *arguments.split()], stdout=subprocess.PIPE) as job:
        try:
            wait_for(lambda: int(Path(f"/proc/{job.pid}/status").read_text().split("SigCgt:")[1].split()[0], 16) >> 14 & 1)
            time.sleep(1)
            assert job.poll() is None
            job.terminate()
            job.wait(30)
        finally:
            job.kill()
