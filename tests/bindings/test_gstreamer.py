from pathlib import Path

import json
import gi
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)
Gst.Plugin.load_by_name("wavebrook")  # On this thread, as docs/gstreamer.md advises for HIP 6.4.
FRAME_BYTES = 96 * 64 * 3 // 2
PROFILES = [("hq", ""), ("ld", ""), ("dirac", "gop=12")]


class Playing:
    """A pipeline that ends in an appsink."""

    def __init__(self, description):
        self.pipeline = Gst.parse_launch(description + " ! appsink name=sink sync=false")
        self.sink = self.pipeline.get_by_name("sink")

    def __enter__(self):
        self.pipeline.set_state(Gst.State.PAUSED)
        assert self.pipeline.get_state(20 * Gst.SECOND)[0] == Gst.StateChangeReturn.SUCCESS
        return self

    def __exit__(self, *error):
        self.pipeline.set_state(Gst.State.NULL)

    def samples(self):
        self.pipeline.set_state(Gst.State.PLAYING)
        return list(iter(lambda: self.sink.emit("try-pull-sample", 20 * Gst.SECOND), None))

    def messages(self, kind):
        return list(iter(lambda: self.pipeline.get_bus().pop_filtered(kind), None))


def bytes_of(samples):
    return b"".join(sample.get_buffer().extract_dup(0, sample.get_buffer().get_size()) for sample in samples)


def times_of(samples):
    return [round(sample.get_segment().to_stream_time(Gst.Format.TIME, sample.get_buffer().pts) / Gst.MSECOND) for sample in samples]


@pytest.fixture
def launch(sh):
    def run(pipeline):
        log = sh(f"GST_TRACERS=leaks GST_DEBUG=GST_TRACER:7 G_DEBUG=fatal-criticals gst-launch-1.0 {pipeline} 2>&1")
        assert b"address=(gpointer)0x" not in log and b"WARNING" not in log, log
    return run


def options_for(profile, extra):
    return f"--profile {profile} " + (f"--{extra.replace('=', ' ')}" if extra else "")


@pytest.mark.parametrize("profile, extra", PROFILES)
@pytest.mark.parametrize("name, muxer", [("a.mkv", "matroskamux !"), ("a.mov", "qtmux !"), ("a.ts", "mpegtsmux !"), ("a.vc2", "")])
def test_a_round_trip_gives_the_command_lines_pixels_and_leaks_nothing(profile, extra, name, muxer, sh, launch, make_clip):
    make_clip("in.mkv", "-pix_fmt yuv420p -c:v ffv1 -colorspace bt709 -color_primaries bt709 -color_trc bt709")
    sh("ffmpeg -v error -i in.mkv in.yuv")
    sh(f"wavebrook encode in.mkv -o theirs.mkv {options_for(profile, extra)}")
    expected = sh("wavebrook decode theirs.mkv --raw -o -")
    launch("filesrc location=in.yuv ! rawvideoparse width=96 height=64 format=i420 framerate=25/1 colorimetry=bt709 "
           f"! wavebrookenc profile={profile} {extra} ! {muxer} filesink location={name}")
    launch(f"filesrc location={name} ! decodebin ! filesink location=out.yuv")
    assert Path("out.yuv").read_bytes() == expected
    assert sh(f"wavebrook decode {name} --raw -o -") == expected
    assert sh(f"ffmpeg -v error -i {name} -fps_mode passthrough -f rawvideo -") == expected
    sh(f"wavebrook verify {name}")


@pytest.mark.parametrize("profile, extra", PROFILES + [("hq", "field-coding")])
@pytest.mark.parametrize("name", ["a.mkv", "a.mov", "a.vc2"])
def test_our_files_play_with_their_times_and_seek_exactly(profile, extra, name, sh, make_clip):
    sh(f"wavebrook encode {make_clip('in.y4m', frames=50)} -o {name} {options_for(profile, extra)}")
    expected = sh(f"wavebrook decode {name} --raw -o -")
    with Playing(f"uridecodebin uri={Path(name).resolve().as_uri()}") as playing:
        samples = playing.samples()
        assert bytes_of(samples) == expected and times_of(samples) == list(range(0, 2000, 40))
        for frame in (31, 5):
            assert playing.pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE, frame * 40 * Gst.MSECOND)
            assert bytes_of(playing.samples()) == expected[frame * FRAME_BYTES:]
        assert not playing.messages(Gst.MessageType.WARNING | Gst.MessageType.ERROR)


@pytest.mark.parametrize("ours, ffmpegs", [("UYVY", "uyvy422"), ("YUY2", "yuyv422"), ("v210", "v210"), ("NV12", "nv12"),
                                           ("P010_10LE", "p010"), ("BGRx", "bgr0"), ("RGB", "rgb24"), ("I422_10LE", "yuv422p10")])
def test_layouts_of_cards_and_screens_go_in_and_come_out_as_on_the_command_line(ours, ffmpegs, sh, launch):
    caps = f"video/x-raw,format={ours},width=96,height=64"
    launch(f"videotestsrc num-buffers=2 ! {caps} ! tee name=t ! queue ! filesink location=in.raw "
           f"t. ! queue ! wavebrookenc qindex=20 ! wavebrookdec ! {caps} ! filesink location=out.raw")
    sh(f"wavebrook encode in.raw --size 96x64 --input-pix-fmt {ffmpegs} --rate 30 --qindex 20 -o theirs.mkv")
    assert Path("out.raw").read_bytes() == sh(f"wavebrook decode theirs.mkv --raw --pix-fmt {ffmpegs} -o -")


@pytest.mark.parametrize("colour", ["bt601", "bt2100-pq"])
def test_a_bare_stream_carries_colour_fields_aspect_and_rate(colour, sh):
    fields = f"colorimetry={colour},interlace-mode=interleaved,field-order=bottom-field-first,pixel-aspect-ratio=10/11,framerate=30000/1001"
    sh(f"gst-launch-1.0 videotestsrc num-buffers=2 ! video/x-raw,format=I422_10LE,{fields} ! wavebrookenc ! filesink location=a.vc2")
    with Playing("filesrc location=a.vc2 ! wavebrookparse ! wavebrookdec") as playing:
        assert playing.samples()[0].get_caps().is_subset(Gst.Caps.from_string("video/x-raw," + fields))


@pytest.mark.parametrize("settings, least, most", [("profile=hq", 0, 0), ("profile=dirac gop=10", 9, 14)])
def test_latency_is_reported(settings, least, most):
    with Playing(f"videotestsrc num-buffers=12 ! video/x-raw,framerate=25/1,width=96,height=64,format=I420 ! wavebrookenc {settings} "
                 "! wavebrookdec name=decoder") as playing:
        query = Gst.Query.new_latency()
        assert playing.pipeline.get_by_name("decoder").get_static_pad("src").query(query)
        assert least <= query.parse_latency()[1] / (40 * Gst.MSECOND) <= most + 1


@pytest.mark.parametrize("profile, extra", PROFILES)
def test_damage_gives_a_warning_and_playing_goes_on(profile, extra, sh, make_clip):
    sh(f"wavebrook encode {make_clip('in.y4m')} -o a.vc2 {options_for(profile, extra)}")
    expected = sh("wavebrook decode a.vc2 --raw -o -")
    stream = bytearray(Path("a.vc2").read_bytes())
    stream[len(stream) // 4:len(stream) // 4 + 1600] = bytes(1600)
    Path("a.vc2").write_bytes(stream)
    with Playing("filesrc location=a.vc2 ! wavebrookparse ! wavebrookdec") as playing:
        samples = playing.samples()
        assert bytes_of(samples[-5:]) == expected[-5 * FRAME_BYTES:] and times_of(samples)[-1] == 29 * 40
        assert playing.messages(Gst.MessageType.WARNING)


def test_wrong_settings_give_our_message():
    # gst-launch can miss an error that comes while it changes state, and then waits for ever.
    pipeline = Gst.parse_launch("videotestsrc num-buffers=1 ! wavebrookenc gop=4 ! fakesink")
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    assert "--gop goes with" in message.parse_error()[0].message


@pytest.mark.parametrize("ours, ffmpegs", [("I420", "yuv420p"), ("BGRx", "bgr0")])
def test_lossless_is_exact_and_as_small_as_on_the_command_line(ours, ffmpegs, sh):
    caps = f"video/x-raw,format={ours},width=320,height=240"
    sh(f"gst-launch-1.0 videotestsrc num-buffers=3 ! {caps} ! tee name=t ! queue ! filesink location=in.yuv "
       "t. ! queue ! wavebrookenc lossless=true ! filesink location=ours.vc2")
    sh(f"wavebrook encode in.yuv --size 320x240 --input-pix-fmt {ffmpegs} --rate 30 --lossless -o theirs.vc2")
    assert Path("ours.vc2").stat().st_size == pytest.approx(Path("theirs.vc2").stat().st_size, rel=0.02)
    assert b"PSNR inf" in sh("wavebrook compare -q ours.vc2 theirs.vc2")


def test_the_pages_opening_works(opening_of, sh):
    sh(opening_of("gstreamer.md"))
    sh("wavebrook verify bars.mkv")
    assert Path("frame.png").read_bytes().startswith(b"\x89PNG")


def test_a_recording_that_is_cut_between_frames_is_noticed(sh):
    sh("gst-launch-1.0 -q videotestsrc num-buffers=6 ! wavebrookenc ! matroskamux ! filesink location=whole.mkv")
    sh("head -c $(($(ffprobe -v error -show_entries packet=pos -of csv=p=0 whole.mkv | sed -n 4p) - 4)) whole.mkv > cut.mkv")
    assert "ends early" in sh("wavebrook verify cut.mkv >&2", status=1)
    sh("ffmpeg -v error -i whole.mkv -c copy -f matroska - > open.mkv")
    assert "never finished" in sh("wavebrook verify --strict open.mkv >&2", 1)


@pytest.mark.parametrize("profile", ["hq", "dirac gop=5"])
def test_a_container_has_only_the_frames_and_may_be_split(profile, sh, ff, probe):
    sh(f"gst-launch-1.0 -q videotestsrc num-buffers=30 ! wavebrookenc profile={profile} ! qtmux ! filesink location=whole.mov")
    assert (probe("whole.mov")["nb_frames"], probe("whole.mov")["r_frame_rate"]) == ("30", "30/1")
    # FFmpeg stands in for splitmuxsink, which at times hangs at the end of a stream, whatever its encoder.
    for extension in ("mov", "mkv", "ts"):
        ff(f"-i whole.mov -c copy -f segment -segment_frames 10,20 s%d.{extension}")
        report = json.loads(sh(f"wavebrook verify --strict --json s?.{extension}"))
        assert [one["frames"] for one in report["files"]] == [10, 10, 10]
        sh(f"wavebrook decode s1.{extension} -o out.y4m --overwrite")


@pytest.mark.parametrize("quality", ["lossless=true", "qindex=0"])
def test_lossless_keeps_rgb(quality):
    source = "videotestsrc num-buffers=2 pattern=colors ! video/x-raw,format=RGB,width=96,height=64"
    with Playing(source) as plain, Playing(f"{source} ! wavebrookenc {quality} ! wavebrookdec ! video/x-raw,format=RGB") as coded:
        assert bytes_of(coded.samples()) == bytes_of(plain.samples())


def test_hdr_is_tone_mapped_and_labelled_so_at_eight_bits():
    source = "videotestsrc num-buffers=1 ! video/x-raw,format=I420_10LE,width=96,height=64,colorimetry=bt2100-pq"
    results = []
    for coding in "profile=dirac qindex=0 ! wavebrookdec", "qindex=0 ! wavebrookdec ! video/x-raw,format=I420":
        with Playing(f"{source} ! wavebrookenc {coding}") as playing:
            results.append(playing.samples())
            assert results[-1][0].get_caps().get_structure(0).get_string("colorimetry") == "bt709"
    assert bytes_of(results[0]) == bytes_of(results[1])


def test_a_containers_aspect_counts(make_clip, ff, run):
    run(f"encode {make_clip('in.y4m', frames=2)} -o coded.mkv")
    ff("-i coded.mkv -c copy -aspect 3:1 wide.mkv")
    with Playing("filesrc location=wide.mkv ! decodebin") as playing:
        assert "pixel-aspect-ratio=(fraction)2/1" in playing.samples()[0].get_caps().to_string()


STEPS = f". {Path(__file__).parents[1]}/app/link-steps"


@pytest.mark.parametrize("fields", [False, True])
def test_the_rtp_elements_work_with_send_and_receive(sh, fields):
    coding = "--field-coding" if fields else ""
    Path("steps").write_text(f"""{STEPS}
        ffmpeg -v error -f lavfi -i testsrc2=s=256x128 -frames:v 10 -pix_fmt yuv420p -vf setfield={"tff" if fields else "prog"} in.y4m
        packets=$(wavebrook send in.y4m {coding} --to 127.0.0.1:$A --json | sed -n 's/.*"packets": \\([0-9]*\\).*/\\1/p')
        gst udpsrc address=127.0.0.1 port=$A buffer-size=4000000 num-buffers=$packets caps=application/x-rtp,encoding-name=VC2 \\
          ! wavebrookrtpdepay ! wavebrookdec ! filesink location=theirs.yuv
        receive $B 10 ours.yuv
        wavebrook send in.y4m {coding} --to 127.0.0.1:$A --to 127.0.0.1:$B; wait $gst; finish
        receive $B 10 paid.yuv --strict
        gst-launch-1.0 videotestsrc num-buffers=10 pattern=smpte horizontal-speed=3 \\
          ! video/x-raw,format=I420,width=256,height=128,framerate=25/1,interlace-mode={"interleaved" if fields else "progressive"} \\
          ! wavebrookenc ratio=1.2 field-coding={fields} ! tee name=tee \\
          ! queue ! wavebrookrtppay mtu=600 seqnum-offset=65500 ! udpsink host=127.0.0.1 port=$B tee. ! queue ! filesink location=coded.vc2
        finish; wavebrook decode coded.vc2 -o coded.yuv""")
    sh("bash steps")
    assert Path("theirs.yuv").read_bytes() == Path("ours.yuv").read_bytes()
    assert Path("paid.yuv").read_bytes() == Path("coded.yuv").read_bytes()


def test_the_depayloader_conceals_and_keeps_the_times():
    source = "videotestsrc num-buffers=20 pattern=snow ! video/x-raw,format=I420,width=192,height=128,framerate=25/1"
    with Playing(f"{source} ! wavebrookenc ! wavebrookrtppay mtu=400 ! identity name=net ! wavebrookrtpdepay") as playing:
        packets = iter(range(1 << 20))
        playing.pipeline.get_by_name("net").get_static_pad("src").add_probe(
            Gst.PadProbeType.BUFFER, lambda *_: Gst.PadProbeReturn.DROP if next(packets) % 7 == 6 else Gst.PadProbeReturn.OK)
        samples = playing.samples()
    assert times_of(samples) == list(range(0, 800, 40))
    assert samples[-1].get_buffer().has_flags(Gst.BufferFlags.CORRUPTED)


@pytest.mark.parametrize("coding", ["profile=hq", "profile=dirac gop=5"])
def test_the_encoder_follows_its_bitrate(coding):
    source = "videotestsrc num-buffers=40 pattern=snow ! video/x-raw,format=I420,width=96,height=64,framerate=25/1"
    with Playing(f"{source} ! identity name=before ! wavebrookenc name=encoder bitrate=800000 {coding}") as playing:
        def change(_, buffer):
            if buffer.offset == 30:
                playing.pipeline.get_by_name("encoder").set_property("bitrate", 200000)
        playing.pipeline.get_by_name("before").connect("handoff", change)
        sizes = [sample.get_buffer().get_size() for sample in playing.samples()]
    sizes = [size for size in sizes if size > 60]  # An end of sequence has a small buffer of its own.
    assert len(sizes) == 40
    assert sum(sizes[:30]) / 30 == pytest.approx(4000, rel=0.25) and sum(sizes[30:]) / 10 == pytest.approx(1000, rel=0.25)
