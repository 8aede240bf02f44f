"""The VapourSynth plug-in gives the frames of the command line, in whatever order they are asked for."""
import os
import subprocess
from pathlib import Path

import pytest

DEMO = Path(__file__).parents[2] / "assets/cockatoo-720p.mp4"
SCRIPT = """
import ctypes, vapoursynth as vs
core = vs.core
core.num_threads = 4
core.std.LoadPlugin({plugin!r})
samples = open("in.yuv", "rb").read()
blank = core.std.BlankClip(width=160, height=96, format=vs.YUV420P8, length=len(samples) // 23040, fpsnum=30000, fpsden=1001)
def fill(n, f):
    frame = f.copy()
    for plane, (start, width, height) in enumerate([(0, 160, 96), (15360, 80, 48), (19200, 80, 48)]):
        for y in range(height):
            row = samples[n * 23040 + start + y * width:][:width]
            ctypes.memmove(frame.get_write_ptr(plane).value + y * frame.get_stride(plane), row, width)
    return frame
clip = blank.std.ModifyFrame(blank, fill)
{lines}
clip.set_output()
"""


def run(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=True).stdout


def piped(lines, folder):
    (folder / "script.vpy").write_text(SCRIPT.format(plugin=os.environ["WAVEBROOK_VAPOURSYNTH_PLUGIN"], lines=lines))
    return run(os.environ["WAVEBROOK_VSPIPE"] + " script.vpy -", folder)


def spoil(filters, folder):
    run(f"ffmpeg -v error -i {DEMO} -frames:v 43 -fps_mode passthrough -vf scale=160:96,format=yuv420p,{filters} in.yuv", folder)


@pytest.mark.parametrize("filters, chain", [
    ("telecine,select='not(between(n\\,12\\,13))'", "ivtc,denoise"), ("interlace=bff:lowpass=0", "restore,scale=80x48"),
    ("null", "fps=50")])
def test_frames_equal_those_of_the_command_line_in_any_order(tmp_path, filters, chain):
    spoil(f'"{filters}"', tmp_path)
    expected = run(f"wavebrook filter in.yuv --size 160x96 --rate 30000/1001 -f {chain} -o out.yuv && cat out.yuv", tmp_path)
    assert piped(f"clip = core.wavebrook.Filter(clip, {chain!r})", tmp_path) == expected
    size = 5760 if "scale" in chain else 23040
    frames = [expected[start:start + size] for start in range(0, len(expected), size)]
    assert piped(f"clip = core.wavebrook.Filter(clip, {chain!r})[::-7]", tmp_path) == b"".join(frames[::-7])


def test_labels_follow_the_filters(tmp_path):
    spoil("interlace=lowpass=0", tmp_path)
    assert piped("""clip = core.wavebrook.Filter(clip.std.SetFieldBased(2), "progressive,scale=80x96")[0]
labels = clip.get_frame(0).props
assert (clip.fps.numerator, labels._FieldBased, labels._SARNum, labels._DurationDen) == (60000, 0, 2, 60000)""", tmp_path)


def test_refusals_name_their_cause(tmp_path):
    spoil("null", tmp_path)
    for arguments, cause in ("clip, 'blur'", b'there is no filter "blur"'), ("core.std.BlankClip(), 'denoise'", b"integer YUV"):
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            piped(f"core.wavebrook.Filter({arguments})", tmp_path)
        assert cause in refusal.value.stderr
