"""Files that are cut, joined, damaged or taken apart by other programs."""
import json
from pathlib import Path

import pytest

SOURCE = "-f lavfi -i testsrc2=s=96x64:d=2 -f lavfi -i sine=d=2"


@pytest.fixture
def verdict(sh):
    return lambda arguments: json.loads(sh(f"wavebrook verify --json {arguments} || true"))["files"][0]["outcome"]


@pytest.fixture
def source(ff):
    ff(f"{SOURCE} -c:v ffv1 -c:a pcm_s16le s.mkv")


@pytest.mark.parametrize("name, options", [
    ("s.flv", ""), ("s.wmv", ""), ("s.ivf", "-an"), ("s.rm", "-an"), ("s.mp4", "-movflags +faststart"), ("s.ts", "")])
def test_half_a_source_is_noticed(name, options, ff, sh, run):
    ff(f"{SOURCE} {options} {name}")
    assert run(f"encode {name} -o m.mkv --lossless --strict") == ""
    whole = Path(name).read_bytes()
    packets = json.loads(sh(f"ffprobe -v error -of json -select_streams v -show_entries packet=pos {name}"))["packets"]
    for end in (len(whole) // 2 | 1, int(packets[30]["pos"]) + (name == "s.ts")):
        Path(name).write_bytes(whole[:end])
        assert "--strict" in sh(f"wavebrook encode {name} -o cut.mkv --lossless --strict", 1), end


def test_cut_and_doubled_masters_are_damaged(source, run, verdict):
    for container, cuts in (("mov", (1, 300, 800)), ("ts", (1, 100)), ("mkv", (1,))):
        run(f"encode s.mkv -o m.{container} --lossless")
        master = Path(f"m.{container}").read_bytes()
        for bad in [master[:-cut] for cut in cuts] + [master + master] * (container != "ts"):
            Path(f"x.{container}").write_bytes(bad)
            assert verdict(f"x.{container}") == "damaged", (container, len(master) - len(bad))


def test_sound_that_nothing_covers_is_not_intact(source, ff, run, verdict):
    for container, expected in (("mkv", "intact"), ("mov", "unchecked"), ("ts", "unchecked")):
        run(f"encode s.mkv -o m.{container} --lossless")
        assert verdict(f"m.{container}") == expected
    assert verdict("m.mov --source s.mkv") == "intact"
    ff("-i s.mkv -c:v copy -af volume=0.999 -c:a pcm_s16le quieter.mkv")
    assert verdict("m.mkv --source quieter.mkv") == "different"
    run("encode s.mkv -o m.vc2 --lossless")
    assert verdict("m.vc2 --source s.mkv") == "different"


@pytest.mark.parametrize("name, codec", [("s.mp4", "aac"), ("s.ts", "aac"), ("s.webm", "libopus"), ("s.mkv", "flac"), ("s.avi", "mp3")])
def test_a_master_has_the_sound_of_its_source(name, codec, ff, run, verdict):
    ff(f"{SOURCE} -t 0.6 -c:a {codec} {name}")
    for master in ("m.mkv", "m.mov"):
        run(f"encode {name} -o {master} --lossless")
        assert verdict(f"{master} --source {name}") == "intact", master


@pytest.mark.parametrize("profile", ["hq", "dirac --gop 10"])
def test_what_another_program_cuts_out_is_a_part(profile, source, ff, sh, run, verdict):
    run(f"encode s.mkv -o m.mov --profile {profile}")
    for cut in ("-i m.mov -frames:v 20", "-i m.mov -frames:v 24", "-ss 0.8 -i m.mov"):
        for part in ("p.mkv", "p.mov"):
            ff(f"{cut} -an -c copy {part}")
            assert verdict(part) == "part", (cut, part)
            sh(f"wavebrook verify {part}; wavebrook decode {part} -o p.y4m --overwrite")
            assert "only parts" in sh(f"wavebrook verify --strict {part}", 1)


def test_mkvmerge_damages_nothing(source, sh, run, verdict):
    for frames in (1, 2, 13, 15, 30):
        run(f"encode s.mkv -o m.mkv --profile dirac --gop 12 --frames {frames}")
        sh("mkvmerge -q -A -o merged.mkv m.mkv")
        assert verdict("merged.mkv") == "intact", frames


@pytest.mark.parametrize("first", ["--lossless", "--profile ffv1"])
@pytest.mark.parametrize("again", ["encode --lossless -o c.mkv", "encode --profile dirac -o c.drc", "encode --profile ffv1 -o c.mkv",
                                   "filter -o c.mkv"])
def test_damage_is_not_laundered(first, again, source, sh, run, verdict):
    run(f"encode s.mkv -o m.mkv {first}")
    master = bytearray(Path("m.mkv").read_bytes())
    master[int(sh("ffprobe -v error -select_streams v -show_entries packet=pos -of csv=p=0 m.mkv").split()[20]) + 500] ^= 4
    Path("m.mkv").write_bytes(master)
    assert "it is damaged" in sh(f"wavebrook {again} m.mkv", 1)
    copy = json.loads(sh(f"wavebrook verify --json {again.split()[-1]} || true"))["files"][0]
    assert copy["frames"] == 50
    assert len(copy["problems"]) == 1 and "coded from a damaged source" in copy["problems"][0]


def test_a_pipe_has_its_sound_checked(source, sh, run):
    run("encode s.mkv -o m.mkv --lossless")
    sh("cat m.mkv | wavebrook encode - -o good.mkv --lossless --strict")
    master = bytearray(Path("m.mkv").read_bytes())
    master[int(sh("ffprobe -v error -select_streams a -show_entries packet=pos -of csv=p=0 m.mkv").split()[20].strip(b",")) + 50] ^= 4
    Path("m.mkv").write_bytes(master)
    assert "CRC" in sh("wavebrook encode - -o bad.mkv --lossless --strict < m.mkv", 1)


def test_a_picture_beyond_the_limit_names_it(sh):
    Path("big.y4m").write_text("YUV4MPEG2 W16384 H16384 F25:1\nFRAME\n")
    assert "16384x16384" in (message := sh("wavebrook encode big.y4m -o m.mkv", 1)) and "not a video" not in message
