"""What a release has stored opens in every later one. Each folder here was filled by that release's program, and never changes."""
import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

each_version = pytest.mark.parametrize("version", [1, 2, 3], indirect=True)
since_checksums = pytest.mark.parametrize("version", [2, 3], indirect=True)
since_ffv1 = pytest.mark.parametrize("version", [3], indirect=True)


@pytest.fixture
def version(request):
    shutil.copytree(Path(__file__).parent / f"version-{request.param}", ".", dirs_exist_ok=True)
    os.utime("source.mkv", (1700000000, 1700000000))
    return request.param


def fields_of(report, path=""):
    """Gives the type of each value in a JSON document, by its path."""
    if isinstance(report, (dict, list)):
        items = report.items() if isinstance(report, dict) else enumerate(report)
        return {field: kind for key, value in items for field, kind in fields_of(value, f"{path}/{key}").items()}
    return {path: float if type(report) is int else type(report)}


@each_version
def test_streams_decode_to_the_same_pictures(version, sh, probe):
    streams = [line.split() for line in Path("decoded.txt").read_text().splitlines()]
    assert len(streams) == {1: 7, 2: 9, 3: 13}[version]
    for name, md5 in streams:
        assert hashlib.md5(sh(f"wavebrook decode {name} -o -")).hexdigest() == md5, name
        if probe(name)["codec_name"] == "dirac":
            sh(f"wavebrook probe --check {name}")
        # Only Matroska has checksums of the sound.
        is_covered = version > 1 and not name.endswith((".mov", ".ts"))
        assert sh(f"wavebrook verify {name}").startswith(b"intact" if is_covered else b"unchecked"), name


@each_version
@pytest.mark.parametrize("stem, extension, options", [("hq", "vc2", ""), ("dirac", "drc", "--gop 4")])
def test_parts_join_with_each_other_and_with_new_ones(version, stem, extension, options, sh):
    sh(f"wavebrook join {stem}-part-?.{extension} --source source.mkv -o old.mkv")
    sh(f"wavebrook encode source.mkv {options} --part 2/2 -o new.{extension}")
    sh(f"wavebrook join {stem}-part-1.{extension} new.{extension} --source source.mkv -o mixed.mkv")
    assert sh("wavebrook decode old.mkv -o -") == sh(f"wavebrook decode {stem}.{extension} -o -")
    assert sh("ffprobe -v error -show_entries stream=codec_name -of csv=p=0 mixed.mkv").split() == [b"dirac", b"flac"]
    assert len(sh("ffmpeg -v error -i mixed.mkv -f rawvideo -")) == 8 * 96 * 48 * 3 // 2


@each_version
def test_a_batchs_output_counts_as_done(version, sh):
    assert json.loads(sh("wavebrook encode source.mkv -o batch/ --json"))["skipped"] == 1


@since_checksums
def test_a_job_goes_on_under_the_options_as_they_were_typed(version, sh):
    for command in "encode source.mkv -o spelt-batch/ --ratio 6 --strict", "filter source.mkv -f median -o filtered-batch/":
        assert json.loads(sh(f"wavebrook {command} --json"))["skipped"] == 1
    sh("wavebrook encode source.mkv --ratio 4.0 --wavelet haar --part 2/2 -o new.vc2")
    sh("wavebrook join spelt-part-1.vc2 new.vc2 -o mixed.vc2; wavebrook join spelt-part-?.vc2 -o old.vc2")
    frames = json.loads(sh("wavebrook compare --json old.vc2 mixed.vc2"))["quality"]["frames"]
    assert frames[0]["exact"] and (frames[-1]["psnr"] or 99) > 30


@since_checksums
def test_labels_keep_their_meaning(version, sh):
    assert sh("wavebrook decode rgb.mkv --pix-fmt source --raw -o -") == sh("ffmpeg -v error -i rgb-source.mkv -f rawvideo -")
    assert json.loads(sh("wavebrook decode hdr.vc2 -o hdr.mkv --json"))["format"]["transfer"] == "pq"


@since_checksums
@pytest.mark.parametrize("name", ["hq.vc2", "dirac.drc"])
def test_checksums_still_find_damage(version, name, sh):
    stream = bytearray(Path(name).read_bytes())
    stream[len(stream) * 9 // 16] ^= 1  # This is within a picture's data, where only a checksum can tell.
    Path(name).write_bytes(stream)
    assert "checksum" in sh(f"wavebrook verify {name} >&2", status=1)


@since_ffv1
def test_masters_give_back_what_they_recorded(version, sh, ff):
    packed = ff("-i source.mkv -frames:v 2 -pix_fmt uyvy422 -f rawvideo -")
    assert sh("wavebrook decode packed.mkv --pix-fmt source --raw -o -") == packed
    assert b" F2000:1 " in sh("wavebrook decode fast.mkv -o -")
    sh("mkdir back; wavebrook decode scan.mkv --pix-fmt source -o back/f%07d.dpx; diff -r reel back")
    sh("wavebrook encode captions.mkv --lossless --strict -o again.mkv")
    assert ff("-i again.mkv -map 0:s:m:WAVEBROOK_CAPTION_DATA -c copy -f data -") == b"fc9420fe1234" * 8


@since_ffv1
def test_marks_of_loss_still_tell_of_it(version, sh):
    for name in "lost.vc2", "lost.mkv":
        assert "from a damaged source" in sh(f"wavebrook verify {name} >&2", status=1)
    then, now = json.loads(Path("gap.json").read_text()), json.loads(sh("! wavebrook verify gap.mkv --json"))
    assert now["files"][0]["gaps"] == then["files"][0]["gaps"] != []


@since_ffv1
def test_a_copy_counts_as_done(version, sh):
    assert json.loads(sh("wavebrook filter source.mkv -f restore --container mp4 -o copies/ --json"))["skipped"] == 1


@each_version
@pytest.mark.parametrize("file, command", [("encode.json", "encode source.mkv -o new.vc2"), ("probe.json", "probe dirac.drc")])
def test_json_fields_are_still_there(version, file, command, sh):
    then, now = fields_of(json.loads(Path(file).read_text())), fields_of(json.loads(sh(f"wavebrook {command} --json")))
    assert then.items() <= now.items()
