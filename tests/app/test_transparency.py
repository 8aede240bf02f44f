"""The title is red, and what is hidden around it is green."""
from pathlib import Path

import numpy as np
import pytest

TITLE = np.zeros((128, 256, 4), np.uint8)
TITLE[...] = (0, 255, 0, 0)
TITLE[32:96, 32:128] = (200, 40, 40, 255)
TITLE[32:96, 160:224] = (200, 40, 40, 128)


def over_black(pixels):
    return pixels[..., :3] * (pixels[..., 3:] / 255)


@pytest.fixture
def make_title(ff):
    def make(name, options=""):
        Path("title.rgb").write_bytes(TITLE.tobytes() * 3)
        ff(f"-s 256x128 -pix_fmt rgba -i title.rgb {options} {name}")
    return make


@pytest.mark.parametrize("name, options", [
    ("in.mov", "-c:v prores_ks -profile:v 4"), ("in.mkv", "-c:v ffv1 -pix_fmt yuva420p"), ("in.nut", "-c:v rawvideo -pix_fmt yuva444p"),
    ("in.png", "-frames:v 1 -pix_fmt rgba64be"), ("in.mov", "-c:v qtrle"), ("in.png", "-frames:v 1 -pix_fmt ya8"),
    ("in.png", "-frames:v 1 -vf split[a][b],[a]palettegen[p],[b][p]paletteuse")])
def test_an_output_without_alpha_gets_the_picture_over_black(name, options, make_title, run, pixels):
    make_title(name, options)
    expected = over_black(pixels(name, "rgba"))[16::32, 16::32]
    for job in "filter -o out.mp4", "encode -o out.mkv", "filter -o out.bmp --frames 1":
        run(f"{job} {name} -e")
        assert abs(pixels(job.split()[2])[16::32, 16::32] - expected).max() <= 4, job


@pytest.mark.parametrize("output", ["out.mkv", "out.png", "out.tif", "out.mov", "out.mov --codec prores_ks"])
@pytest.mark.parametrize("source", ["-c:v png", "-c:v ffv1 -pix_fmt yuva444p10le"])
def test_alpha_is_kept_through_crop_and_scale(output, source, make_title, run, pixels):
    make_title("in.mkv", source)
    name = output.split()[0]
    run(f"filter in.mkv --frames 1 -o {output} -f crop=224x96+16+16 -e")
    assert abs(pixels(name, "rgba") - TITLE[16:112, 16:240])[8::16, 8::16].max() <= 4
    run(f"filter in.mkv --frames 1 -o {output} -f scale=100x50 -e")
    scaled = pixels(name, "rgba")
    assert abs(scaled[25, [2, 30, 75], 3] - [0, 255, 128]).max() <= 1
    assert abs(scaled[25, [30, 75], :3] - TITLE[64, 64, :3]).max() <= 4
    assert over_black(scaled)[..., 1].max() < 60, "hidden green shows at an edge"


@pytest.mark.parametrize("format", ["bgra", "yuva420p", "yuva444p10le"])
def test_ffv1_keeps_every_sample(format, make_title, run, ff):
    make_title("in.mkv", f"-c:v ffv1 -pix_fmt {format}")
    assert run("filter in.mkv -o out.mkv --strict") == ""
    assert ff("-i out.mkv -f md5 -") == ff("-i in.mkv -f md5 -")


@pytest.mark.parametrize("encoder", ["libvpx -auto-alt-ref 0", "libvpx-vp9"])
def test_webm_has_alpha(encoder, make_title, run, pixels):
    make_title("in.webm", f"-c:v {encoder} -pix_fmt yuva420p -b:v 2M")
    assert run("filter in.webm -o out.mp4") == ""
    assert abs(pixels("out.mp4") - over_black(TITLE))[16::32, 16::32].max() <= 4


def test_a_source_without_alpha_is_opaque(make_clip, run, pixels):
    run(f"filter {make_clip('in.y4m', frames=1)} -o out.mkv --pix-fmt yuva444p10le")
    assert pixels("out.mkv", "rgba")[..., 3].min() == 255
