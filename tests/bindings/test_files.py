import contextlib
import gc
import os
import pickle
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import wavebrook
from conftest import SOURCE


def bare(data, *shape):
    return np.frombuffer(data, np.uint8).reshape(-1, *shape)


@pytest.mark.parametrize("name, command", [
    ("a.mp4", "ffmpeg -v error -i in.y4m -c:v libx264 -g 10 -bf 3 a.mp4"),
    ("a.h264", "ffmpeg -v error -i in.y4m -c:v libx264 -g 10 a.h264"),
    ("a.mkv", "wavebrook encode in.y4m -o a.mkv"),
    ("a.vc2", "wavebrook encode in.y4m -o a.vc2"),
    ("b.mkv", "wavebrook encode in.y4m -o b.mkv --profile dirac --gop 12"),
    ("a.drc", "wavebrook encode in.y4m -o a.drc --gop 12"),
    ("in.y4m", "true")])
def test_any_frame_is_that_of_a_plain_run(name, command, sh, make_clip):
    make_clip("in.y4m", frames=40)
    sh(command)
    expected = bare(sh(f"wavebrook filter {name} -f dilate=1 --raw --pix-fmt rgb24 -o -"), 64, 96, 3)
    with warnings.catch_warnings(), wavebrook.Reader(Path(name)) as reader:
        warnings.simplefilter("error")
        assert (len(reader), reader.width, reader.height, reader.rate) == (40, 96, 64, 25)
        assert np.array_equal(list(reader), expected)
        for i in [*np.random.default_rng(2).integers(-40, 40, 40), 5, 6, 7, 8, 10, 30, 39, 39, 0, 1, 2]:
            assert np.array_equal(reader[i], expected[i]), i
        for part in (slice(3, 30, 4), slice(None, None, -7), slice(5, 5), [9, 2, 2]):
            assert np.array_equal(reader[part], expected[part]), part
        for beyond in (40, -41, 10**30):
            with pytest.raises(IndexError):
                reader[beyond]
        with ThreadPoolExecutor(4) as pool:
            assert np.array_equal(list(pool.map(reader.__getitem__, range(40))), expected)
        kept = reader[-1]
    with pytest.raises(ValueError, match="closed"):
        reader[0]
    del reader
    gc.collect()
    assert np.array_equal(kept, expected[-1])


def test_planes_and_times_are_ffmpegs(sh, make_clip):
    make_clip("in.mkv", "-vf 'setpts=(N+N*N/4)/25/TB' -fps_mode passthrough -pix_fmt yuv420p10 -c:v ffv1", frames=6)
    reader = wavebrook.Reader("in.mkv", format="p010")
    assert [plane.shape for plane in reader[0]] == [(64, 96), (32, 48, 2)]
    expected = sh("ffmpeg -v error -i in.mkv -fps_mode passthrough -pix_fmt p010 -f rawvideo -")
    assert b"".join(p.tobytes() for frame in reader for p in frame) == expected
    times = sh("ffprobe -v error -show_entries packet=pts_time -of csv=p=0 in.mkv").split()
    assert reader.times == pytest.approx([float(line) for line in times])
    assert reader.index_at(reader.times[3] + 0.01) == 3
    with pytest.warns(wavebrook.Note, match="10 bits are reduced to 8"):
        wavebrook.Reader("in.mkv")


def test_a_file_that_cannot_be_read_raises_with_the_cause(make_clip):
    with pytest.raises(FileNotFoundError, match="none.mp4"):
        wavebrook.Reader("none.mp4")
    Path(os.fsdecode(b"\xff.mp4")).write_text("nonsense")
    with pytest.raises(wavebrook.Error, match="not a video"):
        wavebrook.Reader(b"\xff.mp4")
    os.truncate(make_clip("cut.mkv", "-c:v ffv1"), 30000)
    with pytest.warns(wavebrook.Note):
        assert 0 < len(list(iter(wavebrook.Reader("cut.mkv")))) < 30


def test_a_reader_works_in_a_forked_or_a_new_process(make_clip):
    reader = wavebrook.Reader(make_clip("in.mp4"))
    expected = reader[:]
    assert np.array_equal(pickle.loads(pickle.dumps(reader))[7], expected[7])
    if (child := os.fork()) == 0:
        os._exit(0 if np.array_equal(reader[3:20], expected[3:20]) else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
@pytest.mark.parametrize("options, words", [
    ({}, ""), ({"lossless": True}, "--lossless"),
    ({"profile": "dirac", "gop": 4, "bitrate": 200000, "filters": "median"}, "--profile dirac --gop 4 --bitrate 200k -f median")])
def test_writer_gives_the_bytes_of_encode(options, words, sh, make_clip):
    frames = bare(Path(make_clip("in.rgb", "-pix_fmt rgb24 -f rawvideo", frames=10)).read_bytes(), 64, 96, 3)
    with wavebrook.Writer("ours.mkv", rate=Fraction(30000, 1001), **options) as writer:
        for frame in frames:
            writer.write(np.asfortranarray(frame))
    sh(f"wavebrook encode in.rgb --size 96x64 --input-pix-fmt rgb24 --rate 30000/1001 -o theirs.mkv {words}")
    assert Path("ours.mkv").read_bytes() == Path("theirs.mkv").read_bytes()


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
def test_writer_loses_nothing_and_raises_what_fails():
    frame = np.zeros((32, 32, 3), np.uint8)
    with pytest.raises(ValueError, match="32x32"), wavebrook.Writer("a.mkv") as writer:
        writer.write(frame)
        writer.write(frame[:16])
    assert len(wavebrook.Reader("a.mkv")) == 1
    with pytest.raises(ValueError, match="closed"):
        writer.write(frame)
    with pytest.raises(FileExistsError):
        wavebrook.Writer("a.mkv")
    with pytest.raises(ValueError, match="must end in"):
        wavebrook.Writer("a.avi")
    with pytest.raises(ValueError, match="nearest that works"), wavebrook.Writer("b.mkv", filters="crop=64x64") as writer:
        writer.write(frame)
    wavebrook.Writer("forgotten.mkv").write(frame)
    assert sorted(os.listdir()) == ["a.mkv", "forgotten.mkv"]


def test_the_pages_opening_works(opening_of, sh):
    Path("opening.py").write_text(opening_of("python.md"))
    sh(f"{sys.executable} opening.py")
    assert len(wavebrook.Reader("clean.mkv")) == 10


def test_the_data_loader_example_works(sh, make_clip):
    pytest.importorskip("torch")
    printed = sh(f"{sys.executable} {SOURCE}/examples/data_loader.py {make_clip('a.mp4')} {make_clip('b.mkv')}")
    assert printed.count(b"(2, 8, 3, 224, 224)") == 1


def test_the_restoring_example_keeps_the_sound(sh, ff):
    ff("-f lavfi -i testsrc2=s=96x64 -f lavfi -i sine -t 0.4 -pix_fmt yuv420p in.mp4")
    sh(f"{sys.executable} {SOURCE}/examples/restore_clip.py in.mp4 out.mp4")
    assert len(wavebrook.Reader("out.mp4")) == 10
    assert ff("-i out.mp4 -vn -c copy -f adts -") == ff("-i in.mp4 -vn -c copy -f adts -")


@pytest.mark.parametrize("name", ["out.y4m", "out.mp4", "out%d.png", "out.mkv", "out.drc"])
def test_a_writer_writes_what_the_command_line_does(name, sh, make_clip):
    make_clip("in.y4m", "-pix_fmt yuv444p", frames=5)
    Path("theirs").mkdir()
    command = "encode in.y4m" if name.endswith(("mkv", "drc")) else "filter in.y4m -f dilate=1"
    sh(f"wavebrook {command} -o theirs/{name}")
    with wavebrook.Writer(name) as writer:
        for frame in wavebrook.Reader("in.y4m", format="yuv444p"):
            writer.write(frame)
    ours, theirs = (sh(f"ffmpeg -v error -i {folder}/{name} -f rawvideo -") for folder in (".", "theirs"))
    assert ours == theirs


def test_a_jump_that_counts_its_way_past_lost_frames_says_so(sh, make_clip):
    stream = sh(f"wavebrook encode {make_clip('in.y4m')} --profile dirac --gop 10 -o -")
    Path("in.drc").write_bytes(stream[:len(stream) // 3] + stream[len(stream) // 2:])
    with pytest.warns(wavebrook.Note, match="lost"):
        wavebrook.Reader("in.drc")[15]


def test_alpha_is_kept_or_laid_over_black():
    frame = np.full((16, 16, 4), (30, 200, 30, 0), np.uint8)
    frame[8:, :, 3] = 255
    with wavebrook.Writer("title.mkv", format="rgba", codec="ffv1") as writer:
        writer.write(frame)
    assert (wavebrook.Reader("title.mkv", format="rgba")[0] == frame).all()
    with pytest.warns(match="over black"):
        assert (wavebrook.Reader("title.mkv")[0] == frame[..., :3] * (frame[..., 3:] // 255)).all()


@pytest.mark.filterwarnings("ignore:10 bits are reduced")
def test_hdr_is_tone_mapped_for_eight_bits_only():
    white = tuple(np.full((16, 16), value, np.uint16) for value in (573, 512, 512))
    with wavebrook.Writer("hdr.vc2", format="yuv444p10", lossless=True, input_transfer="smpte2084") as writer:
        writer.write(white)
    assert wavebrook.Reader("hdr.vc2")[0][0, 0].tolist() == pytest.approx([233] * 3, abs=1)
    assert int(wavebrook.Reader("hdr.vc2", format="yuv420p")[0][0][0, 0]) == pytest.approx(216, abs=1)
    assert wavebrook.Reader("hdr.vc2", format="yuv420p10")[0][0][0, 0] == 573


@pytest.mark.parametrize("length", [25, 28, 40])
def test_every_index_gives_its_own_frame(length, ff):
    ff(f"-f lavfi -i testsrc2=s=96x64 -frames:v {length} -x264-params open-gop=1:keyint=12:scenecut=0 open.mp4")
    for number in (1, 2):
        ff(f"-f lavfi -i testsrc2=s=96x64 -frames:v {length} -c:v libvpx -auto-alt-ref 1 -lag-in-frames 16 -pass {number} hidden.webm")
    ff("-i open.mp4 -c:v mpeg2video -g 12 -bf 2 long.avi")
    ff("-ss 0.6 -i long.avi -c copy cut.avi")
    ff("-i open.mp4 -c:v libxvid -g 12 -bf 2 xvid.mkv")
    ff("-i open.mp4 -g 12 bare.h264")
    ff("-i bare.h264 -c copy mistimed.mp4")
    ff("-i open.mp4 -c:v libaom-av1 -g 12 -cpu-used 8 av1.mp4")
    ff("-ss 0.6 -i av1.mp4 -c copy edited.mp4")
    for name in ("open.mp4", "hidden.webm", "cut.avi", "xvid.mkv", "mistimed.mp4", "edited.mp4"):
        frames, reader = list(wavebrook.Reader(name)), wavebrook.Reader(name)
        assert len(reader) == len(frames) == len(ff(f"-i {name} -fps_mode passthrough -pix_fmt gray -f rawvideo -")) // (96 * 64), name
        assert all((reader[index] == frames[index]).all() for index in reversed(range(len(frames)))), name


def test_a_writer_makes_an_ffv1_master(ff):
    frame = np.random.default_rng(1).integers(0, 256, (32, 48, 4), np.uint8)
    with wavebrook.Writer("m.mkv", format="rgba", profile="ffv1", strict=True) as writer:
        writer.write(frame)
    assert ff("-i m.mkv -pix_fmt rgba -f rawvideo -") == frame.tobytes()


def test_a_writer_keeps_its_frames_on_a_full_disk(sh):
    Path("fill.py").write_text("""
import numpy, wavebrook
with wavebrook.Writer("full.mkv") as writer:
    for _ in range(1000):
        writer.write(numpy.random.randint(0, 256, (64, 96, 3), numpy.uint8))
""")
    assert "File too large" in sh("prlimit --fsize=100000 /usr/bin/python3 fill.py", 1)
    assert b"intact" in sh("wavebrook verify full.mkv") and len(wavebrook.Reader("full.mkv")) > 10


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
@pytest.mark.parametrize("name, format, options", [
    ("irregular.mp4", "yuv420p", "-vf 'setpts=(N+N*N/4)/25/TB' -fps_mode passthrough -color_range pc -timecode 01:02:03:04"),
    ("hlg.mkv", "yuv420p10", "-vf format=yuv420p10,setparams=color_trc=arib-std-b67:colorspace=bt2020nc -metadata title=x"),
    ("interlaced.ts", "yuv420p", "-vf setfield=bff,setsar=4/3 -flags +ilme+ildct"),
    ("grey.mkv", "gray", "-pix_fmt gray -c:v ffv1"), ("rgb.mov", "bgr24", "-pix_fmt rgb24 -c:v png")])
def test_a_writer_like_a_reader_keeps_what_encode_does(name, format, options, ff, sh):
    ff(f"-f lavfi -i testsrc2=s=96x64:d=0.6 -f lavfi -i sine=d=3 {options} {name}")
    sh(f"wavebrook encode {name} --lossless -o theirs.mkv")
    reader = wavebrook.Reader(name, format=format)
    with wavebrook.Writer("ours.mkv", like=reader, lossless=True) as writer:
        for frame in reader:
            writer.write(frame)
    for command in ("ffprobe -v error -show_streams -show_entries format_tags {}.mkv",
                    "ffmpeg -v error -i {}.mkv -map 0 -copyts -f framemd5 -"):
        assert sh(command.format("ours")).decode() == sh(command.format("theirs")).decode()


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
def test_frames_take_their_own_times_and_the_sound_ends_with_them(ff, sh):
    ff("-f lavfi -i testsrc2=s=96x64:d=4 -f lavfi -i sine=d=4 -colorspace bt709 -timecode 01:00:00:00 in.mov")
    reader, times = wavebrook.Reader("in.mov"), [0, 0.013, 0.5, 0.96]
    assert reader.labels == {"matrix": "gbr", "range": "full", "primaries": "bt709", "transfer": "bt709", "aspect": 1, "rate": 25,
                             "scan": "progressive", "timecode": "01:00:00:00", "sample_rate": 44100}
    for name, like in (("alone.mkv", None), ("like.mp4", reader)):
        with wavebrook.Writer(name, like=like) as writer:
            for time in times:
                writer.write(reader[0], time=time)
            with pytest.raises(ValueError, match="later than"):
                writer.write(reader[0], time=0.9)
        found = sh(f"ffprobe -v error -select_streams v -show_entries packet=pts_time -of default=nw=1:nk=1 {name}").split()
        assert sorted(map(float, found)) == pytest.approx(times, abs=1e-4)
    assert len(ff("-i like.mp4 -ar 8000 -f u8 -")) == pytest.approx(8000, abs=400)


def test_compare_gives_ffmpegs_figures(sh, make_clip):
    names = make_clip("a.y4m", frames=4), make_clip("b.mp4", "-crf 40", frames=4)
    a, b = (wavebrook.Reader(name, format="yuv420p") for name in names)
    printed = sh("ffmpeg -i b.mp4 -i a.y4m -lavfi '[0][1]psnr;[0][1]ssim' -cpuflags 0 -f null - 2>&1").decode()
    quality = wavebrook.compare(a, b)
    assert quality.psnr == pytest.approx(float(re.search(r"average:(\S+)", printed)[1]), abs=1e-4)
    assert quality.ssim == pytest.approx(float(re.search(r"All:(\S+)", printed)[1]), abs=1e-4)
    assert quality.xpsnr == pytest.approx(float(re.search(r'"xpsnr_y": ?([\d.]+)', sh("wavebrook compare a.y4m b.mp4 --json").decode())[1]))
    assert wavebrook.compare(a[:], b[:]) == quality
    for first, second in ((a[0][0], b[0][0]), (wavebrook.Reader("a.y4m")[:], wavebrook.Reader("b.mp4")[:])):
        assert wavebrook.compare(first, second).psnr == pytest.approx(10 * np.log10(255**2 / np.mean((first - second.astype(float))**2)))
    with pytest.raises(ValueError, match="numbers of frames"):
        wavebrook.compare(a, b[:3])
    with pytest.raises(ValueError, match="96x64"):
        wavebrook.compare(a[0][0], b[0][1])


@pytest.mark.parametrize("filters", [None, "denoise=3", "deinterlace=field"])
def test_a_pipe_gives_all_but_what_has_gone_by(filters, make_clip):
    def piped():
        feeder = subprocess.Popen(["cat", "in.y4m"], stdout=subprocess.PIPE)
        feeders.enter_context(feeder)
        return feeders.enter_context(wavebrook.Reader(f"/dev/fd/{feeder.stdout.fileno()}", filters=filters))
    frames = wavebrook.Reader(make_clip("in.y4m"), filters=filters)[:]
    with contextlib.ExitStack() as feeders:
        assert np.array_equal(list(piped()), frames)
        reader = piped()
        assert np.array_equal(reader[range(4)], frames[0:4])
        assert np.array_equal(reader[[3, 4, 4, 20]], frames[[3, 4, 4, 20]])
        with pytest.raises(ValueError, match="only once"):
            reader[1]
        assert np.array_equal(reader[21], frames[21])
