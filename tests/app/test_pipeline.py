import json
import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("threads", [1, 4])
def test_a_failure_ends_the_job_although_its_pipe_is_idle(threads, sh, make_clip):
    make_clip("in.y4m", frames=8, size="128x128")
    # The writer keeps the pipe open for longer than the test may take.
    idle = "exec 3< <(cat in.y4m; exec sleep 600); trap 'kill $!' EXIT"
    assert "No space left" in sh(f"{idle}; timeout 100 wavebrook encode - -o - --qindex 0 --threads {threads} <&3 >/dev/full", status=1)


def test_a_standard_output_that_does_not_block_is_waited_for(sh, make_clip):
    make_clip("in.y4m", frames=8, size="128x128")
    command = "wavebrook filter in.y4m -f median -o -"
    assert sh(f"(python3 -c 'import os; os.set_blocking(1, False)'; {command}) | (sleep 1; cat)") == sh(command)


@pytest.mark.parametrize("name, options", [("in.h264", None), ("in.vc2", ""), ("in.drc", "--gop 10")])
def test_a_start_midway_tells_of_the_damage_that_its_frames_show_and_of_no_other(name, options, sh, make_clip):
    make_clip("in.h264", "-c:v libx264 -x264-params keyint=10:scenecut=0:bframes=0", frames=30, size="320x240")
    if options is None:
        packet = json.loads(sh("ffprobe -v error -show_entries packet=pos,size -of json in.h264"))["packets"][10]
        offset, size = packet["pos"], packet["size"]
    else:
        listing = sh(f"wavebrook encode in.h264 -o {name} {options}; wavebrook probe {name}").decode()
        words = re.search("(.*)\n.*picture 10:", listing)[1].split()
        offset, size = words[4], words[6]
    # Bytes go missing from the middle of frame 10, which is intra.
    middle = int(re.match(r"\d+", offset)[0]) + int(size) // 2
    stream = Path(name).read_bytes()
    Path(name).write_bytes(stream[:middle] + stream[middle + 500:])
    for start, is_damaged in (10, True), (12, name != "in.vc2"), (20, False):
        sh(f"wavebrook encode {name} --start {start} --frames 1 --strict -o - >/dev/null", status=int(is_damaged))
