"""Sound stays in step with the picture, and keeps its pitch."""
import json
import re
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def beep(ff):
    """Gives the time of the first loud sample. Only Matroska and a transport stream need their timestamps heeded."""
    def find(name):
        heeds = "-af aresample=async=1:min_hard_comp=0.005:first_pts=0" if name.endswith((".mkv", ".ts")) else ""
        samples = np.frombuffer(ff(f"-i {name} -vn {heeds} -ac 1 -ar 8000 -f f32le -"), "<f4")
        return np.argmax(abs(samples) > 0.3) / 8000
    return find


@pytest.mark.parametrize("drift", [1, 1.005, 0.995])
def test_gaps_and_drift_leave_the_beep_in_place(drift, ff, run, beep):
    sound = f"aevalsrc='gt(t*{drift},29)*sin(6000*t)':d=30:s=48000,aselect='not(between(t,1,3)+between(t,9,9.2))',asetpts=PTS*{drift}"
    ff(f'-f lavfi -i color=s=256x128:d=30:r=5 -f lavfi -i "{sound}" -c:v ffv1 -c:a pcm_s16le g.mkv')
    for job, output in (("encode", "t.mov"), ("encode", "t.mkv"), ("encode", "t.ts"), ("filter", "t.mp4"), ("filter", "e.mov")):
        notes = run(f"{job} g.mkv -o {output}")
        assert beep(output) == pytest.approx(29, abs=0.035), output
        assert ("samples are left out" in notes) == (drift < 1 and output.endswith(".mov"))


def flash_and_beep(at, video="null", sound="anull", seconds=4):
    """Gives FFmpeg's inputs for a picture that turns white when a tone starts."""
    return (f'-f lavfi -i "color=s=256x128:d={seconds},negate=enable=gte(t\\,{at}),{video}" '
            f'-f lavfi -i "aevalsrc=gte(t\\,{at})*sin(6000*t):d={seconds}:s=48000,{sound}"')


@pytest.fixture
def brightness(ff):
    """Gives the mean of each stored frame."""
    return lambda name: np.frombuffer(ff(f"-i {name} -an -fps_mode passthrough -s 2x2 -pix_fmt gray -f rawvideo -"), np.uint8)[::4]


@pytest.mark.parametrize("video, sound, flash, frames", [
    ("null", "atrim=end=2.5", 50, 100), ("null", "atrim=start=0.5", 50, 100), ("trim=start=0.4", "anull", 40, 90),
    ("select='not(between(n,5,14))'", "anull", 50, 100), ("null", "aselect='not(between(t,0.5,1.5))'", 50, 100)])
def test_mxf_keeps_every_picture_in_step(video, sound, flash, frames, ff, run, beep, brightness):
    ff(f"-copyts {flash_and_beep(2, video, sound)} -fps_mode passthrough -c:v ffv1 -c:a pcm_s16le in.mkv")
    for start in 0, 3:
        run(f"filter in.mkv -o out.mxf --start {start}")
        means = brightness("out.mxf")
        assert (np.argmax(means > 128), len(means)) == (flash - start, frames - start)
        assert beep("out.mxf") == pytest.approx((flash - start) / 25, abs=0.02)


@pytest.mark.parametrize("video, filters", [("select='not(between(t,1,10))'", "-f fps=50"), ("select='lt(t,1)+gt(t,11.9)'", "")])
def test_mxf_keeps_the_sound_that_plays_during_a_long_gap(video, filters, ff, run, beep):
    ff(f"{flash_and_beep(3, video, seconds=12)} -fps_mode passthrough -c:v ffv1 -c:a pcm_s16le in.mkv")
    run(f"filter in.mkv -o out.mxf {filters}")
    assert beep("out.mxf") == pytest.approx(3, abs=0.02)


def test_a_start_keeps_the_sound_and_the_subtitle_that_span_it(ff, run, sh):
    Path("in.srt").write_text("1\n00:00:01,000 --> 00:00:02,500\nOne\n")
    ff(f"{flash_and_beep(0, sound='asetnsamples=24000')} -i in.srt -c:v libx264 -c:a pcm_s16le -c:s srt in.mkv")
    run("encode in.mkv --start 30 -o one.mkv")
    run("encode in.mkv --start 30 --part 1/1 -o part.mkv")
    sh("wavebrook join part.mkv -o joined.mkv")
    for name in "one.mkv", "joined.mkv":
        assert b"00:00:00,000 --> 00:00:01,300" in ff(f"-copyts -i {name} -f srt -")
        assert len(ff(f"-i {name} -vn -f s16le -")) / 96000 >= 2.8


@pytest.mark.parametrize("profile", ["hq", "dirac"])
def test_a_long_gap_in_the_sound_of_a_transport_stream_is_no_jump(profile, ff, run, beep):
    ff(f"""{flash_and_beep(14, sound="aselect='not(between(t,1.5,12.5))'", seconds=16)} -s 64x32 -c:v ffv1 -c:a aac in.mkv""")
    run(f"encode in.mkv --profile {profile} -o out.ts")
    assert "jumps" not in run("decode out.ts -o out.mkv")
    assert beep("out.mkv") == pytest.approx(14, abs=0.06)


def test_sound_that_starts_late_in_a_transport_stream_is_no_damage(ff, run):
    ff(f"-copyts {flash_and_beep(14, sound='atrim=start=12', seconds=16)} -s 96x64 -c:v ffv1 -c:a aac in.mkv")
    run("encode in.mkv -o out.ts")
    assert run("decode out.ts -o out.mkv --strict") == ""


@pytest.mark.parametrize("output", ["out.mp4", "out.mov"])
def test_a_recording_takes_a_broadcasts_sound(output, ff, run, beep):
    ff(f"{flash_and_beep(2)} -c:v libx264 -c:a aac in.ts")
    run(f"filter - -o {output} < <(cat in.ts)")
    assert beep(output) == pytest.approx(2, abs=0.06)


@pytest.mark.parametrize("seed", [0, 4, 5])
def test_a_recording_in_mp4_takes_subtitles(seed, ff, run):
    times = np.sort(np.random.default_rng(seed).choice(np.arange(0, 8000, 250), 8, replace=False))
    stamps = [f"00:00:{time // 1000:02},{time % 1000:03}" for time in times]
    Path("in.srt").write_text("".join(f"{i}\n{stamps[2 * i]} --> {stamps[2 * i + 1]}\nText{i}\n\n" for i in range(4)))
    ff(f"{flash_and_beep(2, seconds=8)} -i in.srt -c:v libx264 -c:a flac -c:s srt in.mkv")
    run("filter - -o out.mp4 < <(cat in.mkv)")
    assert re.findall(r"00:\S+", ff("-copyts -i out.mp4 -f srt -").decode()) == stamps
    assert "a live MOV or MP4 cannot hold it" in run("filter in.mkv --live -o out.mp4")


def test_a_range_at_a_lower_rate_has_all_of_its_sound(ff, run):
    ff(f"{flash_and_beep(1)} -c:v ffv1 -c:a pcm_s16le in.nut")
    run("encode in.nut -f fps=1 --frames 3 -o out.mkv")
    assert len(ff("-i out.mkv -vn -f s16le -")) / 96000 == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize("sound", ["anull", "atrim=end=1"])
def test_a_range_of_a_pipe_waits_for_no_sound_that_has_ended(sound, ff, sh):
    ff(f"{flash_and_beep(1, sound=sound, seconds=8)} -c:v ffv1 -c:a pcm_s16le in.nut")
    sh("mkfifo feed; exec 3<>feed; cat in.nut >&3 & timeout 60 wavebrook encode feed --frames 175 -o out.mkv; kill $! || true")


@pytest.mark.parametrize("video", ["trim=end=2", "trim=start=2"])
def test_mxf_tells_of_sound_that_has_no_picture(video, ff, sh):
    ff(f"-copyts {flash_and_beep(1, video)} -fps_mode passthrough -pix_fmt yuv422p -c:v ffv1 -c:a pcm_s24le in.mkv")
    assert "sound is cut off" in sh("wavebrook filter in.mkv -o out.mxf --strict", status=1)


@pytest.mark.parametrize("name, options", [("in.vob", "-q 2 -c:a ac3"), ("in.ts", "-c:v libx264"), ("in.mkv", "-c:v ffv1 -c:a pcm_s16le"),
                                           ("in.avi", "-c:v ffv1 -c:a pcm_s16le"), ("in.mov", "-c:v mjpeg -c:a pcm_s16le")])
@pytest.mark.parametrize("job", ["encode --frames 50", "filter --start 20 --frames 30 -f denoise=2", "filter --frames 98 -f denoise=2"])
def test_a_range_has_all_of_its_sound_and_no_more(name, options, job, ff, run, brightness):
    ff(f"{flash_and_beep(1)} {options} {name}")
    run(f"{job} {name} -o out.mkv")
    sound = np.frombuffer(ff("-i out.mkv -vn -ac 1 -ar 8000 -f f32le -"), "<f4")
    seconds_of_tone = (len(sound) - np.argmax(abs(sound) > 0.3)) / 8000
    assert -0.015 < seconds_of_tone - np.sum(brightness("out.mkv") > 128) / 25 < 0.04


@pytest.mark.parametrize("codec", ["pcm_s16be", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_f64le", "pcm_u8", "pcm_alaw"])
def test_steady_pcm_keeps_every_sample_in_mov(codec, ff, run, probe):
    ff(f"-f lavfi -i color=s=32x32:d=1 -f lavfi -i anoisesrc=d=1:r=44100 -ac 6 -c:v mpeg4 -c:a {codec} in.mkv")
    assert run("encode in.mkv -o t.mov --lossless --strict") == ""
    assert probe("t.mov", "a")["codec_name"] == codec
    assert ff("-i t.mov -vn -f f64le -") == ff("-i in.mkv -vn -f f64le -")


@pytest.mark.parametrize("codec", ["adpcm_ms", "adpcm_ima_wav", "adpcm_yamaha", "adpcm_g726 -ar 8000", "adpcm_g722 -ar 16000"])
def test_adpcm_reaches_mov(codec, ff, run):
    for seconds in (0.3, 1.1):
        ff(f"-f lavfi -i color=s=32x32:d={seconds} -f lavfi -i sine=d={seconds} -c:a {codec} in.avi")
        run("encode in.avi -o t.mov")
        assert ff("-i t.mov -vn -f s16le -") == ff("-i in.avi -vn -f s16le -")


@pytest.fixture
def tape(ff):
    """Makes a second of DV with a tone of 1 kHz."""
    def make(rate=48000, date="2003-07-04T12:30:15Z"):
        return ff(f"-f lavfi -i color=s=720x576:d=1 -f lavfi -i sine=1000:d=1.1:r={rate} -ac 2 -pix_fmt yuv420p "
                  f"-metadata creation_time={date} -f dv -")
    return make


@pytest.mark.parametrize("rates", [(32000, 48000), (48000, 32000)])
def test_dv_that_changes_its_rate_keeps_its_pitch(rates, tape, ff, sh):
    Path("t.dv").write_bytes(b"".join(map(tape, rates)))
    assert "resampled" in sh("wavebrook encode t.dv -o m.mkv --profile ffv1 --strict", 1)
    for command in ("encode t.dv -o m.mkv", "encode - -o m.mkv < t.dv"):
        sh(f"wavebrook {command} --overwrite")
        samples = np.frombuffer(ff("-i m.mkv -map 0:a:0 -ac 1 -ar 8000 -f f32le -"), "<f4")
        assert len(samples) == pytest.approx(16000, abs=400)
        for part in (samples[1000:5000], samples[10000:14000]):
            assert np.argmax(abs(np.fft.rfft(part))) == 500


@pytest.mark.parametrize("codec, job", [("aac", "encode -o t.mkv"), ("aac", "filter -o t.mp4"), ("mp2", "encode -o t.mov")])
def test_a_broadcast_that_changes_its_sound_plays_on(codec, job, ff, run):
    halves = [ff(f"-f lavfi -i color=s=64x64:d=1 -f lavfi -i sine=1000:d=1:r={rate} -ac {channels} -c:a {codec} -f mpegts -")
              for rate, channels in ((48000, 2), (32000, 1))]
    Path("in.ts").write_bytes(b"".join(halves))
    assert "may not play" not in run(f"{job} in.ts")
    samples = np.frombuffer(ff(f"-i {job.split()[-1]} -vn -ac 1 -ar 8000 -f f32le -"), "<f4")
    assert len(samples) == pytest.approx(16000, abs=1000)
    assert np.argmax(abs(np.fft.rfft(samples[10000:14000]))) == pytest.approx(500, abs=5)


def test_dv_keeps_the_date_of_each_take(tape, sh, run):
    Path("t.dv").write_bytes(tape() + tape(date="2004-12-25T08:00:00Z"))
    for output in ("m.mkv --profile ffv1", "m.mov --lossless"):
        run(f"encode t.dv --strict -o {output}")
        found = json.loads(sh(f"ffprobe -v error -of json -show_format -show_chapters {output[:5]}"))
        assert "2003-07-04 12:30:15" in found["format"]["tags"].values()
        assert [(float(one["start_time"]), one["tags"]["title"]) for one in found["chapters"]] == [
            (0, "2003-07-04 12:30:15"), (1, "2004-12-25 08:00:00")]


@pytest.mark.parametrize("profile", ["hq", "dirac", "ffv1"])
def test_matroska_keeps_a_rate_above_its_clock(profile, ff, sh, run, probe):
    ff("-f lavfi -i testsrc2=s=32x32:d=0.2:r=2500 -f lavfi -i sine=d=0.2 -c:v ffv1 -c:a pcm_s16le in.mov")
    run(f"encode in.mov -o t.mkv --profile {profile}")
    assert float(sh("ffprobe -v error -show_entries format=duration -of csv=p=0 t.mkv")) == pytest.approx(0.2, abs=0.005)
    run("encode t.mkv -o back.mov")
    assert (probe("back.mov")["nb_frames"], float(probe("back.mov")["duration"])) == ("500", 0.2)


@pytest.mark.parametrize("rate", ["30", "30000/1001"])
@pytest.mark.parametrize("job", ["encode -o l.mov --profile dirac --effort 1", "filter -o l.mp4"])
def test_fragments_keep_their_times(rate, job, ff, sh, run):
    ff(f"-f lavfi -i testsrc2=s=96x64:d=4:r={rate} -f lavfi -i sine=d=4:r=48000 -c:v ffv1 -c:a pcm_s16le q.mkv")
    run(f"{job} q.mkv --live")
    listing = "ffprobe -v error -select_streams v -show_entries packet=pts_time -of default=nw=1:nk=1"
    times = [sorted(map(float, sh(f"{listing} {name}").split())) for name in ("q.mkv", job.split()[2])]
    assert np.array(times[1]) - times[1][0] == pytest.approx(times[0], abs=0.001)
