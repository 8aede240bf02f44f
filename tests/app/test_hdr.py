"""The HDR is made here by the equations of BT.2100, from ordinary colours whose white is 203 nits."""
import colorsys
import json
import struct
from pathlib import Path

import numpy as np
import pytest

TO_BT2020 = np.array([[0.627404, 0.329283, 0.043313], [0.069097, 0.919540, 0.011362], [0.016391, 0.088013, 0.895595]])
TO_P3 = np.array([[0.822462, 0.177538, 0], [0.033194, 0.966806, 0], [0.017083, 0.072397, 0.910520]])
LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
ORDINARY = np.random.default_rng(1).uniform(0.15, 0.6, (4, 8, 3))


def signal_of(light, transfer):
    if transfer == "smpte2084":
        power = (light * 203 / 10000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    display = light * 203 / 1000
    scene = display / (display @ LUMINANCE)[..., None] ** (0.2 / 1.2)
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073)


@pytest.fixture
def make_hdr(ff):
    """Takes linear BT.709, and gives each value a square of 16 pixels."""
    def make(name, light, transfer="smpte2084", options="-c:v ffv1"):
        rgb = signal_of(light @ TO_BT2020.T, transfer)
        luma = rgb @ LUMINANCE
        planes = [(64 + 876 * luma, 16), (512 + 896 * (rgb[..., 2] - luma) / 1.8814, 8), (512 + 896 * (rgb[..., 0] - luma) / 1.4746, 8)]
        samples = (plane.round().astype("<u2").repeat(side, 0).repeat(side, 1) for plane, side in planes)
        Path("hdr.yuv").write_bytes(b"".join(plane.tobytes() for plane in samples))
        ff(f"-s {16 * light.shape[1]}x{16 * light.shape[0]} -pix_fmt yuv420p10le -i hdr.yuv "
           f"-vf setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc:range=tv {options} {name}")
    return make


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
@pytest.mark.parametrize("job", ["filter -o out.mp4 --crf 8", "filter -o out.png", "filter -o out.jpg", "filter -o out.mkv -f tonemap",
                                 "filter -o out.mkv --pix-fmt yuv420p", "encode -o out.mkv --profile dirac --qindex 4"])
def test_ordinary_colours_come_back(transfer, job, make_hdr, run, pixels, probe):
    make_hdr("in.mkv", ORDINARY ** 2.4, transfer)
    run(f"{job} in.mkv -e")
    output = job.split()[2]
    assert abs(pixels(output)[8::16, 8::16] - 255 * ORDINARY).max() <= 8
    assert probe(output).get("color_transfer") not in ("smpte2084", "arib-std-b67")


def test_white_is_nearly_white_and_highlights_roll_off_to_the_stated_peak(make_hdr, run, pixels, sh):
    def greys(name, options=""):
        run(f"filter {name} -o out.png {options}")
        return pixels("out.png")[8, 8::16, 1]
    light = np.array([100, 203, 400, 700, 1000, 1500, 4000, 10000])[None, :, None] * np.ones(3) / 203
    make_hdr("in.mkv", light)
    usual = greys("in.mkv")
    assert 228 <= usual[1] < usual[2] < usual[3] < usual[4] == 255
    make_hdr("stated.mp4", light, options="-c:v libx265 -x265-params log-level=none:lossless=1:max-cll=4000,400")
    stated = greys("stated.mp4")
    assert stated[3] < usual[3] and stated[4] < stated[6] == 255
    assert (greys("in.mkv", "-f tonemap=4000") == stated).all()
    run("filter stated.mp4 -o copy.mp4")
    assert b"light level" not in sh("ffprobe -v error -show_streams copy.mp4")


def test_bright_colours_hold_their_hues(make_hdr, run, pixels):
    make_hdr("in.mkv", ORDINARY ** 2.4 * 14)
    run("filter in.mkv -o out.png")
    for ours, theirs in zip(pixels("out.png")[8::16, 8::16].reshape(-1, 3), ORDINARY.reshape(-1, 3)):
        hue, saturation, _ = colorsys.rgb_to_hsv(*theirs)
        assert saturation < 0.3 or abs((colorsys.rgb_to_hsv(*ours)[0] - hue + 0.5) % 1 - 0.5) < 0.01


def test_p3_becomes_bt709(ff, run, pixels):
    p3 = (ORDINARY ** 2.4 @ TO_P3.T) ** (1 / 2.4)
    Path("in.rgb").write_bytes((65535 * p3).round().astype("<u2").tobytes())
    run("filter in.rgb --size 8x4 --input-pix-fmt rgb48le --input-primaries smpte432 -f tonemap --pix-fmt rgb24 -o out.png")
    assert abs(pixels("out.png") - 255 * ORDINARY).max() <= 1


@pytest.mark.parametrize("job", ["filter -o out.mkv", "filter -o out.mov", "filter -o out.mp4 --codec libx265", "encode -o out.mkv"])
def test_deeper_outputs_stay_hdr(job, make_hdr, run, sh):
    make_hdr("in.mkv", ORDINARY ** 2.4)
    run(f"{job} in.mkv")
    report = json.loads(sh(f"wavebrook compare --json {job.split()[2]} in.mkv"))
    assert (report["format"]["transfer"], report["format"]["primaries"], report["format"]["matrix"]) == ("pq", "bt2020", "bt2020")
    assert (report["quality"]["psnr"] or 99) > 40


def test_joined_parts_are_labelled_as_they_were_mapped(make_hdr, run, sh):
    make_hdr("in.mkv", ORDINARY ** 2.4)
    run("encode in.mkv --profile dirac --part 1/1 -o part.drc")
    run("join part.drc -o joined.mkv")
    assert json.loads(sh("wavebrook decode joined.mkv -o out.yuv --json"))["format"]["transfer"] == "tv"


@pytest.mark.parametrize("profile, base_layer", [(5, 0), (8, 1)])
def test_dolby_vision_needs_a_base_layer(profile, base_layer, make_hdr, sh):
    make_hdr("plain.mp4", ORDINARY ** 2.4, options="-c:v libx265 -x265-params log-level=none")
    data = bytearray(Path("plain.mp4").read_bytes())
    record = struct.pack(">I4sBBHB19x", 32, b"dvcC", 1, 0, profile << 9 | 1 << 3 | 5, base_layer << 4)
    index = data.rindex(b"moov")
    for box in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"hev1":
        at = data.index(box, index) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(record))
    at = data.index(b"hvcC", index) - 4
    Path("in.mp4").write_bytes(data[:at] + record + data[at:])
    if base_layer:
        assert sh("wavebrook filter in.mp4 -o out.mp4 -q 2>&1") == b""
    else:
        assert "Dolby Vision of profile 5" in sh("wavebrook filter in.mp4 -o out.mp4", 1)
        assert not Path("out.mp4").exists()
