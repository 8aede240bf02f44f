import re
import shutil
from pathlib import Path


def test_the_command_for_each_job_works(text_of, sh, make_clip):
    Path("build").symlink_to(Path(shutil.which("wavebrook")).parent)
    Path("assets").mkdir()
    make_clip("assets/cockatoo-720p.mp4", frames=12)
    printed = sh(re.search(r"```sh\n(.*?)```", text_of("README.md"), re.S)[1])
    assert b"Mbit/s" in printed and b"Speedup" in printed and printed.endswith(b"(64, 96, 3)\n")
    assert b"PSNR inf" in sh("wavebrook compare -q assets/*.mp4 master.mkv")
    assert b"h264" in sh("ffprobe phone.mp4 2>&1") and "vc2/90000" in Path("live.sdp").read_text()
