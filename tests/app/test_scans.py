"""A folder of numbered frames is one video, with its sound and its headers."""
import json
import struct
from pathlib import Path

import pytest

FRAMES = 12


@pytest.fixture
def scan(ff):
    def make(name="reel", extension="dpx", format="gbrp10be", seconds=FRAMES / 24):
        Path(name).mkdir(parents=True, exist_ok=True)
        ff(f"-f lavfi -i testsrc=s=64x48:r=24 -frames:v {FRAMES} -pix_fmt {format} -start_number 90003 {name}/f%07d.{extension}")
        ff(f"-f lavfi -i sine=d={seconds}:r=48000 -c:a pcm_s24le {name}/mix.wav")
        for index, path in enumerate(sorted(Path(name).glob("*.dpx"))):
            written = path.read_bytes()
            order = ">" if written.startswith(b"SDPX") else "<"
            header = bytearray(written[:1664] + b"\xff" * 384)
            header[36:36 + len(path.name)] = path.name.encode()
            header[801] = 1  # This is printing density.
            for place, kind, value in ((4, "I", 2048), (808, "I", 2048), (1724, "f", 24), (1920, "I", 0x01020300 + int(str(index), 16))):
                struct.pack_into(order + kind, header, place, value)
            path.write_bytes(header + written[1664:])
    return make


@pytest.mark.parametrize("format", ["gbrp10be", "gbrp10le", "gbrp12be", "rgb48be", "rgb24", "gray16be"])
@pytest.mark.parametrize("profile", ["--profile ffv1", "--lossless"])
def test_dpx_comes_back_bit_for_bit(format, profile, scan, run, probe, sh):
    scan(format=format)
    run(f"encode reel -o m.mkv {profile} --strict")
    assert (probe("m.mkv")["r_frame_rate"], probe("m.mkv")["tags"]["TIMECODE"]) == ("24/1", "01:02:03:00")
    sh("mkdir back; wavebrook decode m.mkv -o back/f%07d.dpx --pix-fmt source; diff -r -x mix.wav reel back")
    assert b"so does the sound" in sh("wavebrook verify m.mkv --source reel --strict")


@pytest.mark.parametrize("extension, format, word", [
    ("tif", "rgb48le", b"Lavc"), ("png", "rgba", b"IHDR"), ("exr", "gbrpf32le", b"channels")])
def test_any_run_of_frames_is_one_video_in_a_batch(extension, format, word, scan, sh, ff, probe):
    scan("scans/reel", extension, format)
    report = json.loads(sh(f"wavebrook encode scans -o masters/ --profile ffv1 --json {'--pix-fmt gbrp16le' * (extension == 'exr')}"))
    assert [(one["output"], one["frames"]) for one in report["files"]] == [("masters/reel.mkv", FRAMES)]
    assert probe("masters/reel.mkv")["r_frame_rate"] == "24/1"
    assert ff("-i masters/reel.mkv -vn -f s32le -") == ff("-i scans/reel/mix.wav -f s32le -")
    sh("ffmpeg -v error -dump_attachment:t headers.bin -i masters/reel.mkv -f null -")
    assert word in Path("headers.bin").read_bytes() and Path("headers.bin").stat().st_size < 2000
    sh("wavebrook decode masters/reel.mkv --start 2 --frames 2 -o %d.png")
    assert sorted(path.name for path in Path().glob("*.png")) == ["90005.png", "90006.png"]


def test_parts_of_a_scan_get_its_sound(scan, sh):
    scan()
    sh("for k in 1 2; do wavebrook encode reel --lossless --part $k/2 -o p$k.mkv; done; wavebrook join p?.mkv -o m.mkv")
    sh("wavebrook verify m.mkv --source reel --strict")


@pytest.mark.parametrize("names, sizes", [
    (("IMG_0001", "IMG_0002"), (32, 32)), (("cat1", "cat2"), (32, 48)), (("trip12", "trip47"), (32, 32))])
def test_photos_are_no_video(names, sizes, ff, sh):
    Path("photos").mkdir()
    for name, size in zip(names, sizes):
        ff(f"-f lavfi -i testsrc=s={size}x32 -frames:v 1 photos/{name}.png")
    assert "no video" in sh("wavebrook encode photos -o out/", 1)
    assert "a folder" in sh("wavebrook encode photos -o m.mkv", 1)


def test_an_unclear_folder_names_its_files(scan, sh, run):
    scan(seconds=2)
    assert "mix.wav lasts 2.00 s, but the 12 frames" in run("encode reel -o m.mkv --profile ffv1")
    assert "would replace the input" in sh("wavebrook filter reel -o reel/f%07d.dpx --overwrite", 2)
    sh("cp reel/mix.wav reel/other.wav")
    for output in ("x.mkv", "out/"):
        assert "mix.wav and reel/other.wav" in sh(f"wavebrook encode reel -o {output}", 1)
    sh("rm reel/other.wav; for k in 1 2; do cp reel/f0090003.dpx reel/g$k.dpx; done")
    for output in ("x.mkv", "out/"):
        assert "f0090003.dpx and reel/g1.dpx" in sh(f"wavebrook encode reel -o {output}", 1)


def test_images_replace_a_whole_sequence_or_nothing(make_clip, sh, run):
    make_clip("in.y4m", frames=8)
    Path("5.png").write_text("earlier")
    assert "5.png: it already exists" in sh("wavebrook filter in.y4m -o %d.png", 1)
    assert not Path("1.png").exists()
    run("filter in.y4m -o %d.png")
    run("filter in.y4m -o %d.png --frames 3")
    assert sorted(path.name for path in Path().glob("*.png")) == ["1.png", "2.png", "3.png"]
