"""Closed captions, as a track or inside the pictures, keep their times and their bytes."""
import re
from pathlib import Path

import pytest

# Each has the frames at which it is shown and erased. The last is never erased.
CAPTIONS = [("FIRST", 15, 30), ("SECOND", 60, 75), ("THIRD", 100, None)]
FRAMES = 120
EXPECTED = [(text, pytest.approx(start / 30, abs=0.04), pytest.approx((end or FRAMES) / 30, abs=0.04)) for text, start, end in CAPTIONS]
LOAD, PLACE, SHOW, ERASE = b"\x14\x20", b"\x14\x70", b"\x14\x2f", b"\x14\x2c"


def pairs_by_frame():
    pairs = {}
    for text, start, end in CAPTIONS:
        sent = [LOAD, PLACE, *(text[i:i + 2].encode().ljust(2, b"\0") for i in range(0, len(text), 2)), SHOW]
        pairs |= dict(enumerate(sent, start - len(sent) + 1)) | ({end: ERASE} if end else {})
    return {frame: bytes(byte | (0 if bin(byte).count("1") % 2 else 0x80) for byte in pair) for frame, pair in pairs.items()}


@pytest.fixture
def inside(ff):
    """Puts the captions inside MPEG-2's pictures, beside a byte of CEA-708, and codes those again with reordering."""
    def make(name, codec, pairs=pairs_by_frame()):
        first, *pictures = ff(f"-f lavfi -i testsrc2=s=96x64:r=30 -frames:v {FRAMES} -bf 0 -f mpeg2video -").split(b"\0\0\1\1")
        for frame, picture in enumerate(pictures):
            data = b"\xfc" + pairs.get(frame, b"\x80\x80") + (b"\xfe\x12\x34" if frame == 40 else b"\xfa\0\0")
            first += b"\0\0\1\xb2GA94\3\x42\xff" + data + b"\xff\0\0\1\1" + picture
        Path("plain.m2v").write_bytes(first)
        ff(f"-i plain.m2v -c:v {codec} -bf 2 {name}")
    return make


@pytest.fixture
def cues(ff):
    def read(name):
        found = re.findall(r"00:00:(\S+) --> 00:00:(\S+)\s+(.*\S)", ff(f"-i {name} -map 0:s:0 -f srt -").decode())
        return [(re.sub("<.*?>", "", text), float(start.replace(",", ".")), float(end.replace(",", "."))) for start, end, text in found]
    return read


def test_a_track_is_shown_at_its_own_times(ff, run, cues):
    lines = (f"00:00:{frame // 30:02}:{frame % 30:02}\t{pair.hex()}\n\n" for frame, pair in sorted(pairs_by_frame().items()))
    Path("c.scc").write_text("Scenarist_SCC V1.0\n\n" + "".join(lines))
    ff("-f lavfi -i testsrc2=s=96x64:r=30:d=4 -i c.scc -c:s copy in.mov")
    assert run("encode in.mov -o m.mkv --profile ffv1 --strict") == ""
    assert cues("m.mkv") == EXPECTED
    assert run("filter in.mov -o t.mp4") == ""
    assert cues("t.mp4") == EXPECTED


@pytest.mark.parametrize("name, codec", [("in.ts", "mpeg2video"), ("in.mp4", "libx264"), ("in.h264", "libx264")])
def test_captions_inside_the_pictures_become_a_track(name, codec, inside, run, cues, sh, ff):
    inside(name, codec)
    assert run(f"encode {name} -o m.mkv --lossless --strict") == ""
    assert cues("m.mkv") == EXPECTED
    data = ff("-i m.mkv -map 0:s:1 -c copy -f data -").decode()
    assert "fe1234" in data and re.findall("fc(?!8080)(....)f[ae]", data) == [pair.hex() for _, pair in sorted(pairs_by_frame().items())]
    for source in (name, "m.mkv"):
        assert run(f"filter {source} -o t.mp4") == ""
        assert cues("t.mp4") == EXPECTED
        assert "only the first field" in run(f"encode {source} -o t.mov")
        run("filter t.mov -o again.mkv")
        assert cues("again.mkv") == EXPECTED
    assert "captions" in sh(f"wavebrook encode {name} -o t.vc2 --strict", 1)


def test_a_pipe_keeps_them_too(inside, sh, cues):
    inside("in.ts", "libx264")
    sh("wavebrook encode - -o m.mkv < in.ts")
    assert cues("m.mkv") == EXPECTED


def test_broken_data_costs_only_its_caption(inside, run, cues):
    inside("in.ts", "mpeg2video", pairs_by_frame() | {60: b"\x94\xaf"})
    assert "captions are damaged" in run("encode in.ts -o m.mkv")
    assert cues("m.mkv")[0] == EXPECTED[0] and "THIRD" in cues("m.mkv")[-1][0]
