"""Samples and labels change together. The answers come from the equations of H.273, and FFmpeg reads the outputs."""
import json
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

COLOURS = np.array([[(20, 20, 20), (235, 235, 235), (30, 200, 30), (200, 40, 40)],
                    [(40, 40, 200), (220, 200, 40), (128, 128, 128), (190, 60, 180)]])
WEIGHTS = {"bt709": (0.2126, 0.0722), "smpte170m": (0.299, 0.114), "bt470bg": (0.299, 0.114), "bt2020nc": (0.2627, 0.0593),
           "smpte240m": (0.212, 0.087), "fcc": (0.30, 0.11)}
# Each has a command, an output, its options, and whether it is lossless.
OUTPUTS = [("filter", "out.mp4", "", False), ("filter", "out.mkv", "", True), ("filter", "out.y4m", "", True),
           ("filter", "out.mov", "", False), ("filter", "out.mxf", "", False), ("filter", "out.png", "", True),
           ("filter", "out.jpg", "", False), ("filter", "out.tif", "", True), ("filter", "out.mov", "--codec v210", True),
           ("filter", "out.mp4", "--codec libx265", False), ("encode", "out.mkv", "", False), ("encode", "out.vc2", "", False),
           ("encode", "out.mov", "--profile ld", False), ("encode", "out.ts", "--profile dirac --qindex 6", False)]


def usual_matrix(width, height):
    return "bt709" if width >= 1280 or height > 576 else "bt470bg"


def matrix_of(name):
    red, blue = WEIGHTS[name]
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])


def levels_of(is_full, bits):
    unit = 1 << (bits - 8)
    span = np.full(3, 256 * unit - 1) if is_full else np.array([219, 224, 224]) * unit
    return np.array([0 if is_full else 16, 128, 128]) * unit, span


def write_patches(ff, name, size, matrix, is_full=False, chroma="420", bits=8, tags=""):
    zero, span = levels_of(is_full, bits)
    samples = np.round(COLOURS / 255 @ matrix_of(matrix).T * span + zero).astype("<u2" if bits > 8 else "u1")
    shifts = [(0, 0)] + 2 * [(int(chroma != "444"), int(chroma == "420"))]
    planes = [samples[..., c].repeat(size[1] // 2 >> down, 0).repeat(size[0] // 4 >> across, 1) for c, (across, down) in enumerate(shifts)]
    Path("patches.yuv").write_bytes(b"".join(plane.tobytes() for plane in planes))
    format = f"yuv{chroma}p{bits}le" if bits > 8 else f"yuv{chroma}p"
    ff(f"-f rawvideo -s {size[0]}x{size[1]} -pix_fmt {format} {tags} -i patches.yuv -c:v ffv1 {tags} {name}")


@pytest.fixture
def patches_in(ff, probe):
    """Takes the samples that FFmpeg decodes, and the labels that it finds."""
    def read(name):
        stream = probe(name)
        width, height, format = stream["width"], stream["height"], stream["pix_fmt"]
        data = ff(f"-i {name} -frames:v 1 -f rawvideo -pix_fmt {format} -")
        rows, columns = np.ix_([0.25, 0.75], [0.125, 0.375, 0.625, 0.875])
        if format.startswith("rgb"):
            image = np.frombuffer(data, {"rgb24": "u1", "rgb48be": ">u2", "rgb48le": "<u2"}[format]).reshape(height, width, 3)
            return image[(rows * height).astype(int), (columns * width).astype(int)] / (1 if format == "rgb24" else 257)
        chroma, bits = re.fullmatch(r"yuvj?(\d+)p(\d*)(?:le)?", format).groups()
        rest = np.frombuffer(data, "<u2" if bits else "u1")
        samples = []
        for w, h in [(width, height)] + 2 * [(width >> (chroma != "444"), height >> (chroma == "420"))]:
            samples.append(rest[:w * h].reshape(h, w)[(rows * h).astype(int), (columns * w).astype(int)])
            rest = rest[w * h:]
        zero, span = levels_of(stream.get("color_range") == "pc", int(bits or 8))
        assert "color_space" in stream or name in ("in.mkv", "out.y4m")
        matrix = stream.get("color_space") or usual_matrix(width, height)
        return (np.stack(samples, -1) - zero) / span @ np.linalg.inv(matrix_of(matrix)).T * 255
    return read


def test_patches_keep_their_colours_through_every_output(ff, run, patches_in):
    for seed in range(round(3 * len(OUTPUTS) * float(os.environ.get("WAVEBROOK_TEST_EFFORT", 1)))):
        dice = random.Random(seed)
        command, output, options, is_lossless = OUTPUTS[seed % len(OUTPUTS)]
        size = dice.choice([(384, 192), (1280, 160)])
        matrix = dice.choice([*WEIGHTS, None, None])
        is_full = dice.random() < 0.4
        tags = f"-color_range {'pc' if is_full else 'tv'} -chroma_sample_location {dice.choice(['left', 'center', 'topleft'])}"
        tags += f" -colorspace {matrix}" if matrix else ""
        chroma, bits = dice.choice(["420", "422", "444"]), dice.choice([8, 10])
        write_patches(ff, "in.mkv", size, matrix or usual_matrix(*size), is_full, chroma, bits, tags)
        filters = dice.choice(["", "-f scale=1280x128", "-f scale=256x128", f"-f crop={size[0] - 32}x128"])
        run(f"{command} in.mkv -o {output} {options} {filters}")
        assert abs(patches_in(output) - patches_in("in.mkv")).max() <= (2 if is_lossless else 4), (seed, output, options, filters, tags)


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.mov"])
def test_a_guess_is_stated(output, ff, run, probe):
    write_patches(ff, "in.mkv", (720, 576), "bt470bg")
    run(f"filter in.mkv -o {output} -f scale=1280x128")
    stream = probe(output)
    assert stream["color_space"] in ("bt470bg", "smpte170m")
    assert (stream["color_primaries"], stream["color_transfer"], stream["color_range"]) == ("bt470bg", "bt709", "tv")


def test_decode_keeps_the_samples_of_y4m_and_says_what_it_cannot_state(ff, run):
    write_patches(ff, "in.mkv", (96, 64), "bt709", tags="-colorspace bt709")
    run("encode in.mkv --lossless -o master.mkv")
    assert "cannot state the bt709 matrix" in run("decode master.mkv -o out.y4m")
    assert ff("-i out.y4m -f md5 -") == ff("-i in.mkv -f md5 -")


@pytest.mark.parametrize("command, output", [("filter", "out.mp4"), ("encode", "out.mkv")])
def test_options_say_what_a_capture_does_not(command, output, ff, run, probe, patches_in):
    write_patches(ff, "in.mkv", (384, 192), "bt709", is_full=True)
    run(f"{command} in.mkv -o {output} --input-matrix bt709 --input-range full --input-aspect 16:9")
    assert abs(patches_in(output) - COLOURS).max() <= 4
    assert probe(output)["display_aspect_ratio"] == "16:9"


@pytest.mark.parametrize("option, advice", [("--input-matrix rec709", "bt709"), ("--input-range tv", "video"),
                                            ("--input-aspect wide", "16:9"),
                                            ("--input-primaries d65", "bt2020"), ("--input-transfer hdr", "smpte2084")])
def test_an_unknown_colour_name_is_refused(option, advice, sh):
    assert advice in sh(f"wavebrook filter missing.mkv -o out.mp4 {option}", 2)


def test_frames_whose_matrix_changes_are_converted(ff, sh, run, patches_in):
    for name in "bt709", "smpte170m":
        write_patches(ff, "in.mkv", (96, 64), name)
        ff(f"-i in.mkv -qp 0 -colorspace {name} {name}.h264")
    sh("cat bt709.h264 smpte170m.h264 >both.h264")
    run("filter both.h264 --start 1 -o out.mkv")
    assert abs(patches_in("out.mkv") - COLOURS).max() <= 2


def test_the_screen_recipes_keep_colours(ff, sh, patches_in):
    manual = (Path(__file__).parents[2] / "docs/live.md").read_text()
    recipes = set(re.findall(r'-f x11grab .*"\$DISPLAY" (.*) \|', manual))
    assert recipes
    Path("screen.rgb").write_bytes(COLOURS.astype("u1").repeat(64, 0).repeat(320, 1).tobytes())
    ff("-s 1280x128 -pix_fmt rgb24 -i screen.rgb -pix_fmt bgr0 -c:v rawvideo screen.nut")
    for options in recipes:
        sh(f"ffmpeg -v error -i screen.nut {options} | wavebrook encode - -q --overwrite -o out.mkv")
        assert abs(patches_in("out.mkv") - COLOURS).max() <= 4


@pytest.mark.parametrize("format, size, options", [
    ("yuv411p", "96x64", ""), ("yuv411p", "96x64", "-vf setfield=bff"), ("yuv410p", "96x64", ""), ("yuv440p", "96x64", "-vf setfield=tff"),
    ("yuv420p", "33x13", ""), ("gray", "33x13", ""), ("gray10le", "96x64", ""), ("yuv420p9le", "96x64", "-color_range pc"),
    ("bgr0", "96x64", ""), ("gbrp14le", "96x64", ""), ("yuv422p10le", "96x64", "-color_range pc -colorspace bt2020nc")])
def test_a_proved_master_is_identical_to_its_source(format, size, options, ff, sh, run):
    ff(f"-f lavfi -i testsrc=s={size} -frames:v 2 -pix_fmt {format} {options} -c:v ffv1 in.mkv")
    run("encode in.mkv -o master.mkv --lossless")
    for pair in "in.mkv master.mkv", "master.mkv in.mkv":
        assert json.loads(sh(f"wavebrook compare --json {pair}"))["quality"]["exact"]


def test_compare_goes_by_what_the_samples_mean(ff, sh):
    def psnr(other):
        return json.loads(sh(f"wavebrook compare --json in.mkv {other}"))["quality"]["psnr"] or 99
    write_patches(ff, "in.mkv", (96, 64), "bt709", True, "444", tags="-colorspace bt709 -color_range pc")
    write_patches(ff, "same.mkv", (96, 64), "smpte170m", False, "444", tags="-colorspace smpte170m -color_range tv")
    write_patches(ff, "relabelled.mkv", (96, 64), "bt709", True, "444", tags="-colorspace bt709 -color_range tv")
    assert psnr("same.mkv") > 50
    assert psnr("relabelled.mkv") < 35


def test_ffv1_keeps_rgb(ff, run, pixels):
    ff("-f lavfi -i testsrc=s=33x13 -frames:v 1 in.png")
    assert run("filter in.png -o out.mkv --strict") == ""
    assert (pixels("out.mkv") == pixels("in.png")).all()


@pytest.mark.parametrize("wavelet, source", [("--wavelet haar", "-i assets/cockatoo-720p.mp4 -vf crop=512:256,noise=alls=6"),
                                             ("--wavelet haar --profile ld", "-i assets/cockatoo-720p.mp4 -vf crop=512:256"),
                                             ("", "-f lavfi -i testsrc2=s=512x256")])
def test_haar_keeps_the_mean(wavelet, source, ff, run, opening_of):
    ff(f"{source} -frames:v 1 -pix_fmt yuv420p in.y4m")
    luma = [np.frombuffer(ff("-i in.y4m -f rawvideo -"), np.uint8, 512 * 256).astype(int)]
    for ratio in 3, 6, 12, 30:
        run(f"encode in.y4m -o out.vc2 --ratio {ratio} {wavelet}")
        luma.append(np.frombuffer(ff("-i out.vc2 -f rawvideo -"), np.uint8, 512 * 256))
        assert abs((luma[-1] - luma[0]).mean()) < 0.15, ratio
