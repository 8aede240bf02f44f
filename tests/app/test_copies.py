"""Copies for phones and editors: their encoders, sound, tags and notes."""
import json
from pathlib import Path

import numpy as np
import pytest

VIDEO = "-f lavfi -i testsrc2=s=256x128:d=0.4"


def tones(*amplitudes):
    return "-f lavfi -i \"aevalsrc='" + "|".join(f"{one}*sin(999*t)" for one in amplitudes) + "':d=0.4:s=48000"


@pytest.fixture
def peaks(ff, probe):
    return lambda name: abs(np.frombuffer(ff(f"-i {name} -vn -f f32le -"), "<f4").reshape(-1, probe(name, "a")["channels"])).max(0)


@pytest.mark.parametrize("output, options, expected", [
    ("out.mov", "", "prores HQ yuv422p10le"), ("out.mxf", "", "dnxhd DNXHR HQ yuv422p"),
    ("out.mov", "--codec v210", "v210 None yuv422p10le"),
    ("out.mxf", "--codec prores_ks --codec-option profile=lt", "prores LT yuv422p10le"),
    ("out.mov", "--codec dnxhd --codec-option profile=dnxhr_hqx", "dnxhd DNXHR HQX yuv422p10le"),
    ("out.mp4", "--codec libx265 --crf 20", "hevc Main yuv420p"), ("out.mxf", "--codec mpeg2video", "mpeg2video Main yuv420p"),
    ("out.mp4", "--codec libaom-av1 --codec-option cpu-used=8 --codec-option usage=realtime --crf 15", "av1 Main yuv420p")])
def test_any_encoder_gets_every_frame_and_the_sound(output, options, expected, ff, sh, probe, peaks):
    ff(f'{VIDEO} {tones(0.5)}" -c:v ffv1 -c:a flac in.mkv')
    report = json.loads(sh(f"wavebrook filter {options} in.mkv -o {output} --json"))
    stream = probe(output)
    assert f"{stream['codec_name']} {stream.get('profile')} {stream['pix_fmt']}" == expected
    assert report["format"]["pix_fmt"] == stream["pix_fmt"]
    assert float(stream["duration"]) == pytest.approx(0.4)
    assert (json.loads(sh(f"wavebrook compare --json in.mkv {output}"))["quality"]["psnr_y"] or 99) > 35
    assert peaks(output) == pytest.approx([0.5], abs=0.03)


@pytest.mark.parametrize("name", ["out.mxf", "out.mov", "out.mp4"])
@pytest.mark.parametrize("aspect", [16 / 9, 4 / 3])
def test_a_copy_keeps_the_shape_of_its_picture(name, aspect, ff, run, probe):
    ff(f"-f lavfi -i testsrc2=s=360x240:d=0.1 -aspect {aspect} -c:v ffv1 in.mkv")
    run(f"filter in.mkv -o {name}")
    width, height = map(int, probe(name)["display_aspect_ratio"].split(":"))
    assert width / height == pytest.approx(aspect, abs=0.01)


def test_times_that_vary_are_kept(ff, run, sh):
    ff("-f lavfi -i testsrc2=s=96x64:d=2 -vf \"select='lt(n,5)+gt(n,40)'\" -fps_mode passthrough -c:v ffv1 in.mkv")
    run("filter in.mkv -o out.mp4")
    times = [sh(f"ffprobe -v error -show_entries frame=pts_time -of default=nw=1:nk=1 {name}") for name in ("in.mkv", "out.mp4")]
    assert times[0] == times[1]


@pytest.mark.parametrize("start", [0, 3])
def test_a_phone_gets_no_combing(start, ff, run):
    ff(f'{VIDEO} {tones(0.5)}" -vf interlace=bff:lowpass=0 -c:v ffv1 -c:a flac in.mkv')
    assert "chose -f deinterlace-mc=field" in run(f"filter in.mkv -o auto.mp4 --start {start}")
    assert run(f"filter in.mkv -o asked.mp4 --start {start} -f deinterlace-mc=field") == ""
    assert Path("auto.mp4").read_bytes() == Path("asked.mp4").read_bytes()


@pytest.mark.parametrize("size", ["96x64", "1x1"])
def test_ffv1_is_as_archives_want_it(size, ff, run, sh):
    ff(f"-f lavfi -i testsrc=s={size}:d=0.2 -pix_fmt yuv444p in.y4m")
    run("filter in.y4m -o out.mkv")
    assert ff("-i out.mkv -f md5 -") == ff("-i in.y4m -f md5 -")
    assert sh("ffprobe -v error -show_entries frame=key_frame -of default=nw=1:nk=1 out.mkv").split() == [b"1"] * 5
    header = sh("ffmpeg -debug pict -i out.mkv -f null - 2>&1")
    assert size == "1x1" or (b"ver:3." in header and b"ec:1" in header)


def test_prores_takes_an_odd_size_and_fields(ff, run, probe):
    ff("-f lavfi -i testsrc=s=97x63:d=0.1 -vf setfield=bff -pix_fmt yuv444p -c:v ffv1 in.mkv")
    assert run("filter in.mkv -o out.mov") == ""
    stream = probe("out.mov")
    assert (stream["width"], stream["height"], stream["profile"], stream["field_order"][0]) == (97, 63, "HQ", "b")


@pytest.mark.parametrize("options, advice", [
    ("-o out.mov --codec prorez", "prores_ks"), ("-o out.mov --codec aac", "prores_ks"), ("-o out.mp4 --codec prores_ks", ".mov"),
    ("-o out.y4m --codec ffv1", ".mkv"), ("-o out.mp4 --codec-option speed=1", "preset"), ("-o out.mp4 --codec-option fast", "KEY=VALUE"),
    ("-o out.mxf --codec-option profile=best", "dnxhr_hq"), ("-o out.mov --crf 20", ".mp4"), ("-o out.mp4 --channels 0", "3,4")])
def test_a_wrong_choice_is_refused_before_the_input_is_opened(options, advice, sh):
    assert advice in sh(f"wavebrook filter missing.mkv {options}", 2)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("sound, codec", [(tones(0.99) + ':c=5.1"', "ac3"), (tones(2, 2) + '"', "pcm_f32le"),
                                          (tones(*[0.99] * 10) + '"', "pcm_s24le")])
def test_a_copy_never_clips(sound, codec, ff, run, peaks):
    ff(f"{VIDEO} {sound} -c:v ffv1 -c:a {codec} in.mkv")
    assert run("filter in.mkv -o out.mp4") == ""
    assert 0.5 < peaks("out.mp4").max() <= 1


@pytest.mark.parametrize("count, codec, job", [(6, "flac", "filter -o out.mp4"), (8, "pcm_s24le", "filter -o out.mp4"),
                                               (10, "pcm_s24le", "encode -o out.ts")])
def test_every_channel_is_heard(count, codec, job, ff, run):
    waves = "|".join(f"0.8*sin(2*PI*{500 * (channel + 1)}*t)" for channel in range(count))
    ff(f"{VIDEO} -f lavfi -i \"aevalsrc='{waves}':d=0.4:s=48000\" -c:v ffv1 -c:a {codec} in.mkv")
    run(f"{job} in.mkv")
    sound = np.frombuffer(ff(f"-i {job.split()[2]} -vn -f f32le -"), "<f4").reshape(-1, 2)[4800:9600]
    assert (abs(np.fft.rfft(sound, axis=0))[50:50 * count + 1:50].max(1) / 2400 > 0.05).all()


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.mov"])
def test_channels_are_picked_through_all_tracks(output, ff, run, peaks, sh):
    ff(f'{VIDEO} {tones(0.1, 0.2)}" {tones(0.3, 0.4, 0.5, 0.6)}" -map 0 -map 1 -map 2 -c:v ffv1 -c:a pcm_s24le in.mkv')
    assert run(f"filter in.mkv -o {output} --channels 6,3") == ""
    assert peaks(output) == pytest.approx([0.6, 0.3], abs=0.03)
    assert "the input has 6" in sh("wavebrook filter in.mkv -o other.mp4 --channels 7", 2)


def test_only_a_copy_leaves_out_the_location(ff, run, sh):
    ff(f"{VIDEO} -metadata com.apple.quicktime.location.ISO6709=+48.8584+002.2945/ -metadata location=+48.8584+002.2945/ "
       "-metadata title=Paris -movflags use_metadata_tags in.mov")
    for job, keeps in [("filter -o out.mp4", False), ("filter -o out.mov", False), ("filter -o out.mp4 --keep-location", True),
                       ("filter -o out.mkv", True), ("encode -o out.mov", True)]:
        run(f"{job} in.mov")
        tags = sh(f"ffprobe -v error -show_entries format_tags:stream_tags {job.split()[2]}")
        assert b"Paris" in tags and (b"48.858" in tags) == keeps, job


@pytest.mark.parametrize("options, expected", [("-f ivtc", "01:00:00:22"), ("-f deinterlace=field", "01:00:00;56"),
                                               ("-f deinterlace=field --start 5", "01:00:01;01")])
def test_timecode_follows_the_rate(options, expected, ff, run, probe):
    ff("-f lavfi -i testsrc2=s=96x64:r=24000/1001:d=0.8 -vf scroll=0.02,telecine -crf 5 -timecode '01:00:00;28' in.mov")
    for command in "encode", "filter":
        run(f"{command} in.mov -o out.mov {options}")
        assert probe("out.mov")["tags"]["timecode"] == expected


def test_a_containers_aspect_counts(make_clip, ff, run, probe):
    run(f"encode {make_clip('in.y4m', frames=2)} -o coded.mkv")
    ff("-i coded.mkv -c copy -aspect 16:9 wide.mkv")
    run("decode wide.mkv -o out.mkv")
    assert probe("out.mkv")["display_aspect_ratio"] == "16:9"


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.y4m", "in.ts", "in.mpg", "in.h264", "in.png"])
def test_size_is_refused_for_what_is_not_bare_samples(name, make_clip, sh):
    make_clip(name, frames=1 if name == "in.png" else 30)
    assert "scale=" in sh(f"wavebrook encode {name} --size 32x32 -o out.mkv", 2)
    if name in ("in.y4m", "in.mkv"):
        assert "scale=" in sh(f"wavebrook encode - --size 32x32 -o out.mkv < <(cat {name})", 2)


def test_a_batch_groups_equal_notes(make_clip, run):
    Path("in").mkdir()
    for name in "abc":
        make_clip(f"in/{name}.mkv", "-pix_fmt yuv411p -c:v ffv1", frames=2)
    notes = run("filter in -o out/ --container mp4 -f deinterlace").splitlines()
    assert len(notes) == 2 and all("in/a.mkv, in/b.mkv, in/c.mkv" in note for note in notes)
    assert "chose -f deinterlace" in notes[0] and "assuming top field first" in notes[1]


def test_a_reader_that_leaves_is_no_error(make_clip, run, sh):
    run(f"encode {make_clip('in.y4m', frames=600, size='32x32')} -o coded.vc2")
    for command in "probe coded.vc2", "compare in.y4m coded.vc2", "motion in.y4m -q --block 4 -o -":
        sh(f"(sleep 0.1; wavebrook {command} 2>errors || true) | true")
        assert Path("errors").read_text() == ""


def test_stereo_numbers_the_maps_of_two_videos(make_clip, run):
    make_clip("in.y4m", frames=3)
    run("stereo in.y4m in.y4m -o map%d.png")
    assert sorted(path.name for path in Path().glob("*.png")) == ["map1.png", "map2.png", "map3.png"]
    assert "only the first frame" in run("stereo in.y4m in.y4m -o one.png")


def test_several_encoders_of_a_small_picture_make_one_stream(ff, run, sh):
    ff(f'-f lavfi -i testsrc2=s=96x64:d=25 {tones(0.5)}:d=25" -c:v ffv1 -c:a flac in.mkv')
    run("filter in.mkv -o one.mp4 --threads 1")
    run("filter in.mkv -o several.mp4 --threads 8")
    assert Path("several.mp4").read_bytes().count(b"x264 - core") == 3
    assert Path("several.mp4").stat().st_size < 1.03 * Path("one.mp4").stat().st_size
    packets = [sh(f"ffprobe -v error -select_streams v -show_entries packet=pts -of csv {name}.mp4 | sort") for name in ("one", "several")]
    assert packets[0] == packets[1]
    errors = abs(np.frombuffer(ff("-xerror -i several.mp4 -f rawvideo -"), "u1").astype(int)
                 - np.frombuffer(ff("-i in.mkv -f rawvideo -"), "u1"))
    assert errors.reshape(625, -1).mean(1).max() < 3
