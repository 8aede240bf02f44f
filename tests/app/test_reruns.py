"""Two jobs are equal if their results would be, however their options were typed."""
import json
from pathlib import Path

import pytest

SAME = [("--ratio 6", ""), ("--bitrate 2M", "--bitrate 2000k"), ("-f median", "-f median=3"), ("--profile hq", "--threads 1")]


@pytest.fixture
def skips(sh, make_clip):
    """Runs a batch of one clip, and says whether it found its output done."""
    make_clip("in.y4m", frames=6)
    return lambda options, command="encode": json.loads(sh(f"wavebrook {command} in.y4m -o out/ {options} --json"))["skipped"] == 1


@pytest.mark.parametrize("first, second", SAME)
def test_parts_with_equal_settings_join(first, second, sh, make_clip):
    make_clip("in.y4m", frames=6)
    sh(f"wavebrook encode in.y4m {first} --part 1/2 -o 1.vc2; wavebrook encode in.y4m {second} --part 2/2 -o 2.vc2")
    sh(f"wavebrook join 1.vc2 2.vc2 -o joined.vc2; wavebrook encode in.y4m {first} -o whole.vc2")
    assert Path("joined.vc2").read_bytes() == Path("whole.vc2").read_bytes()


def test_parts_with_other_settings_do_not_join(sh, make_clip):
    make_clip("in.y4m", frames=6)
    sh("wavebrook encode in.y4m --ratio 5 --part 1/2 -o 1.vc2; wavebrook encode in.y4m --part 2/2 -o 2.vc2")
    assert "2.vc2" in sh("wavebrook join 1.vc2 2.vc2 -o joined.vc2", status=1)


@pytest.mark.parametrize("first, second", [*SAME, ("--strict", "")])
def test_a_batch_with_equal_settings_is_done(first, second, skips):
    assert not skips(first)
    assert skips(second)


def test_a_batch_that_asks_for_more_checks_is_run_again(skips):
    assert not skips("")
    assert not skips("--strict")
    assert skips("--strict")


@pytest.mark.parametrize("command, options", [("filter", "-f median"), ("encode", "")])
def test_a_damaged_output_is_not_done(command, options, skips, sh):
    assert not skips(options, command)
    [output] = Path("out").iterdir()
    whole = output.read_bytes()
    damaged = bytearray(whole)
    damaged[len(damaged) // 2] ^= 1
    output.write_bytes(damaged)
    assert not skips(f"{options} --overwrite", command)
    sh(f"wavebrook {command} in.y4m {options} -o ref.mkv -q")
    assert sh(f"ffmpeg -v error -i {output} -f md5 -") == sh("ffmpeg -v error -i ref.mkv -f md5 -")
