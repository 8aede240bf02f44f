import io
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import wavebrook

pytestmark = pytest.mark.filterwarnings("error::wavebrook.Note", "ignore:found")
X264 = "-g 12 -bf 3 -x264-params scenecut=0:b-adapt=0"


def packets_for(work):
    """Counts the packets that the pool's decoders are given."""
    before = sum(wavebrook._native.count_packets(None))
    work()
    return sum(wavebrook._native.count_packets(None)) - before


@pytest.fixture
def lumas(ff):
    def read(name):
        samples = np.frombuffer(ff(f"-i {name} -fps_mode passthrough -f rawvideo -"), np.uint8)
        return samples.reshape(-1, 96, 96)[:, :64]
    return read


@pytest.mark.parametrize("name, options, is_pooled", [
    ("a.mp4", X264, True), ("a.mkv", X264, True), ("open.mp4", X264 + ":open-gop=1", True), ("plain.mp4", "-g 12 -bf 0", True),
    ("fragments.mp4", X264 + " -movflags frag_keyframe", True), ("cut.mp4", X264, True),
    ("hevc.mp4", "-c:v libx265 -x265-params keyint=12:log-level=none", True),
    ("layers.mp4", "-c:v libx265 -x265-params keyint=12:temporal-layers=1:log-level=none", True),
    ("a.ts", X264, False), ("a.webm", "-g 12 -cpu-used 8", False)])
def test_clips_have_ffmpegs_frames(name, options, is_pooled, make_clip, ff, lumas):
    make_clip(name, options, frames=100)
    if name == "cut.mp4":
        os.rename(name, "whole.mp4")
        ff(f"-ss 0.2 -i whole.mp4 -c copy {name}")
    expected, random = lumas(name), np.random.default_rng(4)
    wanted = [random.integers(-len(expected), len(expected), 5) for _ in range(6)] + [np.arange(5) + start for start in (0, 9, 21, 90)]
    for indices in ([one] for one in wanted):
        def check():
            assert np.array_equal(wavebrook.read_clips([(name, one) for one in indices], format="yuv420p")[0], expected[np.array(indices)])
        assert (packets_for(check) > 0) == is_pooled
    assert np.array_equal(wavebrook.read_clips([(name, one) for one in wanted], format="yuv420p")[0], expected[np.array(wanted)])
    assert len(wavebrook.Reader(name)) == len(expected)


def test_no_packet_is_decoded_twice_or_for_nothing(make_clip):
    name = make_clip("a.mp4", X264, frames=100)
    assert packets_for(lambda: wavebrook.read_clips([(name, range(100)), (name, range(99, -1, -1))])) == 100
    assert packets_for(lambda: wavebrook.read_clips([(name, [72])])) == 1
    # Its GOP is stored as I0 P4 B2 b1 b3 P8, and nothing depends on b1 and b3.
    assert packets_for(lambda: wavebrook.read_clips([(name, [72 + 8])])) == 4


@pytest.mark.parametrize("chain", ["scale=48x32", "denoise=8,crop=32x32", "fps=40", "deinterlace=field", "ivtc"])
def test_filtered_frames_are_the_command_lines(chain, make_clip, sh):
    name = make_clip("a.mp4", X264 + " -r 30000/1001", frames=43)
    reader = wavebrook.Reader(name, filters=chain, format="yuv420p")
    samples = np.frombuffer(sh(f"wavebrook filter {name} -f {chain} --raw -o -"), np.uint8)
    expected = samples.reshape(-1, reader.height * 3 // 2, reader.width)[:, :reader.height]
    assert np.array_equal([frame[0] for frame in reader], expected)
    assert len(reader) == len(reader.times) == len(expected)
    for indices in ([-1, 0, 17], [13, 11, 30]):
        assert np.array_equal(reader[indices][0], expected[indices])
        assert np.array_equal(wavebrook.read_clips([(name, indices)], filters=chain, format="yuv420p")[0][0], expected[indices])


def test_a_bad_clip_is_named_and_the_pool_goes_on(make_clip):
    good, data = make_clip("good.mp4", X264), bytearray(Path(make_clip("bad.mp4", X264)).read_bytes())
    data[3000:6000:7] = bytes(len(data[3000:6000:7]))
    Path("bad.mp4").write_bytes(data)
    expected, every = wavebrook.read_clips([(good, range(30))]), range(30)
    for other, error, words in [
            (("bad.mp4", every), wavebrook.Error, "bad.mp4: it is damaged"), (("none.mp4", every), FileNotFoundError, "none.mp4"),
            ((make_clip("small.mp4", size="48x32"), every), ValueError, 'filters="scale=96x64"'),
            ((good, [0]), ValueError, "1 to 30 frames"),
            ((make_clip("short.mp4", frames=5), every), IndexError, "short.mp4"), ((b"\0" * 99, every), wavebrook.Error, "the bytes given"),
            ((wavebrook.Reader(good, format="bgr24"), every), ValueError, "differ in format")]:
        with pytest.raises(error, match=words):
            wavebrook.read_clips([(good, every), other])
        assert np.array_equal(wavebrook.read_clips([(good, every)]), expected)
    with pytest.warns(wavebrook.Note, match="damaged"):
        wavebrook.Reader("bad.mp4")[5]


def test_threads_share_the_pool(make_clip):
    readers = [wavebrook.Reader(make_clip(f"{rate}.mp4", f"{X264} -crf {rate}")) for rate in (20, 40)]
    expected = np.array([list(reader) for reader in readers])

    def check(i):
        return np.array_equal(wavebrook.read_clips([(readers[0], [i]), ("40.mp4", [i])])[:, 0], expected[:, i])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check, range(30)))


def test_more_readers_hold_no_more_descriptors_or_threads(make_clip):
    names = make_clip("a.mp4", X264), make_clip("b.mkv", "-c:v ffv1", frames=2)

    def count_after(readers):
        kept = [wavebrook.Reader(names[i % 10 == 0]) for i in range(readers)]
        assert all(reader[-1].any() for reader in kept)
        assert all(reader[i].any() for reader in kept[1::4] for i in range(4))
        return np.array([len(os.listdir(f"/proc/self/{folder}")) for folder in ("fd", "task")])

    few, many = count_after(70), count_after(210)
    assert (many < 1.7 * few).all()


@pytest.mark.parametrize("wrap", [bytes, bytearray, io.BytesIO, lambda _: open("a.mp4", "rb")])
def test_bytes_and_file_objects_read_as_the_file_does(wrap, make_clip):
    expected = wavebrook.Reader(make_clip("a.mp4", X264))[:]
    reader = wavebrook.Reader(wrap(Path("a.mp4").read_bytes()))
    os.remove("a.mp4")
    assert np.array_equal(list(reader), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(reader))[[20, 3]], expected[[20, 3]])


def test_a_pickled_reader_keeps_its_index(make_clip):
    reader = wavebrook.Reader(make_clip("a.mkv", X264))
    assert len(reader) == 30
    copy = pickle.loads(pickle.dumps(reader))
    assert copy._video.native.knowledge()[1][0] == 30
    assert copy.times == reader.times and copy.labels == reader.labels and np.array_equal(copy[25], reader[25])


def test_open_objects_keep_to_their_files(make_clip):
    reader, writer = wavebrook.Reader(make_clip("a.mp4", X264)), wavebrook.Writer("out.mkv")
    expected, pickled = reader[20], pickle.dumps(reader)
    os.mkdir("other")
    os.chdir("other")
    make_clip("a.mp4", "-vf negate")
    assert np.array_equal(list(reader)[20], expected) and np.array_equal(pickle.loads(pickled)[20], expected)
    with writer:
        writer.write(tuple(np.zeros((64, 64), np.uint8) for _ in range(3)))
    assert os.path.exists("../out.mkv")
    os.replace("a.mp4", "../a.mp4")
    for stale in (reader, pickle.loads(pickled)):
        with pytest.raises(wavebrook.Error, match="a.mp4: it has been changed"):
            stale[5]


def test_masks_grey_and_the_average_rate(make_clip, ff):
    reader = wavebrook.Reader(make_clip("a.mp4", "-vf 'setpts=(N+N*N/4)/25/TB' -fps_mode passthrough", frames=9), format="gray")
    expected = np.frombuffer(ff("-i a.mp4 -fps_mode passthrough -pix_fmt gray -f rawvideo -"), np.uint8).reshape(9, 64, 96)
    mask = np.arange(9) % 4 == 2
    assert np.abs(reader[mask].astype(int) - expected[mask]).max() <= 1
    with pytest.raises(IndexError, match="mask has 2"):
        reader[[True, False]]
    assert reader.rate == Fraction(25, 3)


@pytest.mark.parametrize("name, codec", [("a.mov", "pcm_s16le"), ("a.mp4", "aac -aac_pns 0"), ("a.mkv", "flac")])
def test_sound_is_ffmpegs(name, codec, ff, make_clip):
    ff(f"-f lavfi -i testsrc2=s=32x32 -f lavfi -i 'aevalsrc=sin(900*t*t)/2|sin(700*t)/3:s=8000' -t 4 -g 12 -c:a {codec} {name}")
    reader, expected = wavebrook.Reader(name), np.frombuffer(ff(f"-i {name} -f f32le -"), np.float32).reshape(-1, 2)
    assert reader.labels["sample_rate"] == 8000
    assert np.array_equal(reader.sound(), expected)
    assert reader.sound(2.5, 3.25) == pytest.approx(expected[20000:26000], abs=1e-5)
    assert reader.sound(5, 6).shape == (8000, 2) and not reader.sound(5, 6).any()
    with pytest.raises(ValueError, match="no sound"):
        wavebrook.Reader(make_clip("silent.mp4")).sound()


@pytest.mark.parametrize("work", ["for _ in reader: pass", "reader[[25, 3]]", "wavebrook.read_clips([('a.mp4', [1]), (reader, [29])])"])
def test_a_daemon_thread_may_read_while_the_program_ends(work, make_clip, sh):
    make_clip("a.mp4", X264)
    Path("daemon.py").write_text(f"""
import threading, wavebrook
reader, has_read = wavebrook.Reader("a.mp4"), threading.Event()
def read():
    while True:
        {work}
        has_read.set()
threading.Thread(target=read, daemon=True).start()
has_read.wait()
""")
    assert sh(f"{sys.executable} daemon.py 2>&1") == b""
