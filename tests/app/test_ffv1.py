"""Masters in FFV1: their samples, their proof, and what archives demand of them."""
import json
import random
import re
import zlib
from pathlib import Path

import pytest

VIDEO = "-f lavfi -i testsrc2=s=96x64:d=0.4"
MASTER = "--profile ffv1 --strict"


@pytest.fixture
def noise(ff):
    """Makes two frames in which all bits of all components vary."""
    def make(format, size="38x26", name="in.nut"):
        width, height = map(int, size.split("x"))
        Path("noise.raw").write_bytes(random.Random(format).randbytes(2 * 8 * width * height))
        ff(f"-f rawvideo -pix_fmt rgba64le -s {size} -i noise.raw -pix_fmt {format} -c:v rawvideo {name}")
    return make


def test_every_format_of_ffv1_gives_the_same_samples_back(ff, sh, run, noise):
    formats = re.search(r"pixel formats: (.*)", sh("ffmpeg -h encoder=ffv1 2>&1").decode())[1].split()
    assert len(formats) > 40
    # Floating point and Bayer data are refused.
    for format in [format for format in formats if not re.search("f16|f32|bayer", format)]:
        noise(format, name="-f rawvideo in.raw")
        assert run(f"encode in.raw --size 38x26 --rate 25 --input-pix-fmt {format} -o m.mkv {MASTER}") == "", format
        # The fourth byte of bgr0 is no sample.
        plain = "rgb24" if format == "bgr0" else format
        expected = ff(f"-f rawvideo -s 38x26 -pix_fmt {format} -i in.raw -pix_fmt {plain} -f rawvideo -")
        assert ff(f"-i m.mkv -pix_fmt {plain} -f rawvideo -") == expected, format


@pytest.mark.parametrize("format, stored", [
    ("uyvy422", "yuv422p"), ("nv12", "yuv420p"), ("rgb24", "bgr0"), ("rgba", "bgra"), ("rgb48be", "gbrp16le"), ("yuvj422p", "yuv422p"),
    ("gray16be", "gray16le"), ("yuva444p12le", "yuva444p1[26]le"), ("p010le", "yuv420p10le"), ("yuv411p", "yuv411p")])
def test_other_layouts_come_back(format, stored, noise, run, probe, ff):
    noise(format, name="-f rawvideo in.raw")
    assert run(f"encode in.raw --size 38x26 --rate 25 --input-pix-fmt {format} -o m.mkv {MASTER} --framemd5 in.txt") == ""
    assert re.fullmatch(stored, probe("m.mkv")["pix_fmt"])
    run("decode m.mkv --pix-fmt source -o back.yuv")
    if format != "p010le":  # FFmpeg leaves noise in its unused bits.
        assert Path("back.yuv").read_bytes() == Path("in.raw").read_bytes()
        run("decode m.mkv --pix-fmt source -o back.mkv --framemd5 back.txt")
        assert Path("back.txt").read_text() == Path("in.txt").read_text()


@pytest.mark.parametrize("size", ["1x1", "2x9", "17x16", "19x23", "38x26", "4x4", "5x7", "481x483", "722x486"])
def test_odd_sizes_lose_nothing(size, noise, run, ff):
    for format in ("yuv410p", "yuv411p", "yuv420p", "yuv444p"):
        noise(format, size)
        run(f"encode in.nut -o m.mkv {MASTER} --no-proof")
        assert ff("-i m.mkv -f md5 -") == ff("-i in.nut -f md5 -"), format


def test_a_master_is_as_archives_want_it_and_always_the_same(ff, sh, run, probe):
    ff(f"{VIDEO} -f lavfi -i sine=d=0.4 -pix_fmt yuv420p10le "
       "-vf setfield=bff,setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc -c:v ffv1 -c:a pcm_s24le in.mkv")
    report = json.loads(sh(f"wavebrook encode in.mkv -o m.mkv {MASTER} --json"))
    assert (report["profile"], report["proved_lossless"], report["frames"]) == ("ffv1", True, 10)
    assert re.search(rb"ver:3\..* ec:1 intra:1", sh("ffmpeg -debug pict -i m.mkv -f null - 2>&1"))
    assert [probe("m.mkv")[key] for key in ("color_transfer", "field_order")] == ["smpte2084", "bb"]
    master = Path("m.mkv").read_bytes()
    uid = master.index(b"\x73\xa4\x90") + 3
    assert any(master[uid:uid + 16])
    run(f"encode in.mkv -o one.mkv {MASTER} --threads 1 --no-proof")
    assert Path("one.mkv").read_bytes() == master
    assert b"intact" in sh("wavebrook verify --strict m.mkv --source in.mkv")


def test_changed_pictures_are_not_called_the_source(ff, sh):
    ff(f"{VIDEO} -pix_fmt yuv444p in.y4m")
    assert b"its filtered source" in sh("wavebrook encode in.y4m -o a.mkv --profile ffv1 -f crop=32x32+0+0 2>&1")
    assert not json.loads(sh("wavebrook encode in.y4m -o b.mkv --profile ffv1 --pix-fmt yuv420p --json"))["proved_lossless"]
    assert "differs" in sh("wavebrook filter in.y4m -f denoise=9 -o c.mkv -q; wavebrook verify c.mkv --source in.y4m >&2", 1)


def test_a_master_in_vc2_moves_to_ffv1(noise, run, ff, sh, probe):
    noise("yuv411p", "40x26")
    run("encode in.nut -o old.mkv --lossless")
    assert run(f"encode old.mkv -o new.mkv {MASTER}") == ""
    assert probe("new.mkv")["pix_fmt"] == "yuv411p"
    assert ff("-i new.mkv -f md5 -") == ff("-i in.nut -f md5 -")
    sh("wavebrook verify --strict new.mkv --source old.mkv")


@pytest.mark.parametrize("arguments, words", [
    ("-o m.mov", "only .mkv"), ("-o m.mkv --ratio 4", "--ratio 4 does not go"), ("-o m.mkv --part 1/2", "--part"),
    ("-o out/ --container ts", "only .mkv")])
def test_what_ffv1_lacks_is_refused(arguments, words, sh):
    assert words in sh(f"wavebrook encode in.y4m --profile ffv1 {arguments}", 2)


def test_vc2_points_to_ffv1_where_it_serves_badly(noise, run, sh, ff):
    noise("rgba")
    assert "--profile ffv1" in sh("wavebrook encode in.nut -o m.mkv --lossless", 1)
    for format in ("rgb24", "yuv444p16le", "yuv420p"):
        noise(format)
        assert "--profile ffv1" in run("encode in.nut -o m.mkv --lossless")
    ff(f"{VIDEO} in.mp4")
    assert run("encode in.mp4 -o m.mkv --lossless") == ""


@pytest.mark.parametrize("container", ["mkv", "avi"])
def test_verify_notices_any_changed_bit_of_the_frames(container, ff, sh):
    ff(f"{VIDEO} -c:v ffv1 -level 3 m.{container}")
    master = Path(f"m.{container}").read_bytes()
    packets = json.loads(sh(f"ffprobe -v error -of json -show_entries packet=pos,size m.{container}"))["packets"]
    Path("all").mkdir()
    choose = random.Random(29)
    for copy in range(250):
        packet = choose.choice(packets)
        damaged = bytearray(master)
        damaged[int(packet["pos"]) + choose.randrange(int(packet["size"]))] ^= 1 << choose.randrange(8)
        Path(f"all/{copy}.{container}").write_bytes(damaged)
    assert json.loads(sh(f"wavebrook verify --json --strict m.{container}"))["intact"] == 1
    assert json.loads(sh("wavebrook verify --json all || true"))["damaged"] == 250


def test_the_crc_of_the_unique_id_is_right(ff, run):
    ff(f"{VIDEO} -metadata title={'x' * 300} -c:v ffv1 in.mkv")
    run("filter in.mkv -o m.mkv")
    master = Path("m.mkv").read_bytes()
    info = re.search(rb"\x15\x49\xa9\x66([\x40-\x7f].)\xbf\x84(....)", master, re.S)
    size = int.from_bytes(info[1], "big") & 0x3FFF
    assert zlib.crc32(master[info.end():info.end() + size - 6]) == int.from_bytes(info[2], "little")


def test_folders_are_coded_resumed_compared_and_decoded(ff, sh):
    Path("tapes/box").mkdir(parents=True)
    ff(f"{VIDEO} -f lavfi -i sine=d=0.4 tapes/a.mp4")
    ff(f"{VIDEO} tapes/box/b.y4m")
    batch = "wavebrook encode tapes -o masters/ --profile ffv1 --framemd5 lists/ --json"
    assert json.loads(sh(f"{batch} --strict"))["done"] == 2
    assert json.loads(sh(f"{batch} --lossless"))["skipped"] == 2
    assert json.loads(sh("wavebrook verify masters --source tapes --strict --json"))["equals_source"]
    assert json.loads(sh("wavebrook decode masters -o back/ --container y4m --json"))["done"] == 2
    assert ff("-i back/box/b.y4m -f md5 -") == ff("-i tapes/box/b.y4m -f md5 -")
    Path("masters/a.mkv").unlink()
    assert "masters/a.mkv" in sh("wavebrook verify masters --source tapes >&2", 1)
    assert json.loads(sh(batch))["done"] == 1
