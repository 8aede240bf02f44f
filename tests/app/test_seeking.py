"""A frame's number means one picture, however it is reached."""
import os
import random
from pathlib import Path

import pytest

# The sweep is wider for a WAVEBROOK_TEST_EFFORT above 1.
EFFORT = float(os.environ.get("WAVEBROOK_TEST_EFFORT", 1))
CODECS = {
    "h264": ("-c:v libx264 -x264-params keyint=12:scenecut=0:open-gop={open}", "mp4 mkv ts mov"),
    "hevc": ("-c:v libx265 -x265-params log-level=error:keyint=12:min-keyint=12:scenecut=0:open-gop={open}", "mp4 mkv ts mov"),
    "mpeg2": ("-c:v mpeg2video -g 12 -bf 2 -sc_threshold 1000000000 -flags {sign}cgop", "mkv ts mov avi"),
    "mpeg4": ("-c:v mpeg4 -g 12 -bf 2 -sc_threshold 1000000000 -flags {sign}cgop", "mp4 mkv ts avi"),
    "vp8": ("-c:v libvpx -g 12 -auto-alt-ref 1 -lag-in-frames 8", "webm mkv ivf avi"),
    "vp9": ("-c:v libvpx-vp9 -g 12 -auto-alt-ref 1 -lag-in-frames 8 -cpu-used 5", "webm mp4 ivf mkv"),
    "av1": ("-c:v libaom-av1 -g 12 -cpu-used 8", "webm mp4 ivf mkv")}
FRAME_BYTES = 96 * 64 * 3 // 2


@pytest.mark.parametrize("codec", CODECS)
def test_every_start_gives_the_frames_of_a_plain_decode(codec, ff, sh, run):
    choose = random.Random(codec)
    options, containers = CODECS[codec]
    for _ in range(max(round(EFFORT), 1)):
        is_open, is_cut, name = choose.random() < 0.7, choose.random() < 0.5, "in." + choose.choice(containers.split())
        frames = choose.choice((36, 48)) + choose.randint(-1, 5)
        for number in (1, 2) if codec.startswith("vp") else (0,):
            ff(f"-f lavfi -i testsrc2=s=96x64 -frames:v {frames} {options.format(open=int(is_open), sign='-' if is_open else '+')} "
               f"{f'-pass {number}' if number else ''} {name}")
        if is_cut:
            ff(f"-ss 0.6 -i {name} -c copy cut{name}")
            name = "cut" + name
        case = (name, frames, is_open)
        plain = ff(f"-i {name} -fps_mode passthrough -f rawvideo -")
        count = len(plain) // FRAME_BYTES
        for start in range(count) if EFFORT > 1 else [*choose.sample(range(count), 3), *range(count - 5, count)]:
            run(f"filter {name} --start {start} -o out.yuv")
            assert Path("out.yuv").read_bytes() == plain[start * FRAME_BYTES:], (case, start)
        sh(f"for k in 1 2 3; do wavebrook encode {name} --part $k/3 -o p$k.mkv --lossless --overwrite; done")
        run("join p[1-3].mkv -o joined.mkv")
        assert ff("-i joined.mkv -fps_mode passthrough -f rawvideo -") == plain, case


def test_parts_lose_no_frame_at_the_end_of_an_open_gop(ff, sh, run):
    ff("-f lavfi -i testsrc2=s=96x64 -frames:v 28 -x264-params open-gop=1:keyint=12:scenecut=0 o.mp4")
    sh("for k in 1 2 3 4 5 6 7; do wavebrook encode o.mp4 --part $k/7 -o p$k.mkv --lossless --strict; done")
    run("join p[1-7].mkv -o t.mkv")
    assert ff("-i t.mkv -f md5 -") == ff("-i o.mp4 -f md5 -")
