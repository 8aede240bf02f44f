"""Runs the examples of README.md and docs/*.md, each page's in order and in one folder. They must write the files that they name.

- Label every code block. Those labelled `sh` or `python` are run, and so is a complete command inside backticks. Use `text` for output,
  diagrams, and synopses with placeholders in capitals.
- Use the input files that INPUTS makes, such as `clip.mp4`.
- If a command cannot run in a test, add it to NOT_RUN, with the reason.
"""
import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in SOURCE.glob("docs/*.md"))]

# How each command starts that is not run, and why not.
NOT_RUN = {
    r"scripts/(demo|build|test|setup)( |$)": "it installs packages and builds the project; .ci/run does so too",
    r"cmake (-B|--build) |ctest ": "it builds the project, or runs these very tests",
    r"cmake --install|cd build && cpack|pip install": "it installs for the whole machine; scripts/try-package tries that",
    r"cc examples/stream\.c": "it needs the installed library; Installed.TheExampleBuildsWithPkgConfigAndWithCmake runs it",
    r"scripts/check-gpu|compute-sanitizer|nvcc ": "it needs a GPU or its compiler",
    r"benchmarks/": "it measures for minutes, on footage that is not in the repository",
    r"SBATCH_GPUS=1 scripts/slurm-encode": "it needs a cluster with GPUs; tests/app/parts_test.cc runs the script under Slurm",
    r"ffplay ": "it plays until it is closed; tests/app/link_test.cc has FFmpeg receive from such an SDP file",
}

# What changes in a command, so that it is quick, ends by itself, needs no device and stays on this machine.
STAND_INS = {
    r"-f x11grab .*?-i \S+|-f v4l2 -i \S+ -f alsa -i \S+": "-i clip.mp4",
    r"(192\.168\.1\.7|203\.0\.113\.7|127\.0\.0\.1):5004": "127.0.0.1:$PORT",
    r"\bwavebrook receive ": "wavebrook receive --frames 10 ",
    r"\bwavebrook-viewer (?!.*--screenshot)": "wavebrook-viewer --screenshot window.png --overwrite ",
    r"\bwavebrook-viewer (?!.*--at )": "wavebrook-viewer --at 11 ",  # The last frame of clip.mp4, so that it empties a pipe.
    r"\bwavebrook-viewer ": "xvfb-run -a wavebrook-viewer ",
    r"(?<= -[xy] )\d{3,}": "96",
    r"width=1280,height=720": "width=96,height=64",
}

# The files that a page may take for granted, and FFmpeg's options for each.
VIDEO = "-f lavfi -i testsrc2=size=96x64"
CLIP = f"{VIDEO} -f lavfi -i sine -t 0.48 -pix_fmt yuv420p"
TAPE = "-f lavfi -i testsrc2=size=720x480:rate=30000/1001 -f lavfi -i sine=sample_rate=48000 -t 0.1 -target ntsc-dv"
INPUTS = {
    "assets/cockatoo-720p.mp4": f"{VIDEO}:rate=200 -frames:v 112 -pix_fmt yuv420p",
    "clip.mp4": CLIP,
    "in.mov": CLIP,
    "camera/day1/a.mov": CLIP,
    "tape.dv": TAPE,
    "tapes/tape7.dv": TAPE,
    "reel1/%07d.dpx": f"{VIDEO} -frames:v 3 -pix_fmt gbrp10le",
    "dvd.mpg": f"{VIDEO}:rate=24000/1001 -vf telecine -frames:v 10 -c:v mpeg2video",
    "left.png": f"{VIDEO} -vf crop=88:64:0:0 -frames:v 1",
    "right.png": f"{VIDEO} -vf crop=88:64:4:0 -frames:v 1",
}

# What must hold after a page's examples, beyond that the files they name exist. `printed` has their standard output.
RESULTS = {
    "README.md": r"""grep -q Mbit/s printed; grep -q Speedup printed; grep -qF '(64, 96, 3)' printed; grep -q vc2/90000 live.sdp
        wavebrook compare -q assets/*.mp4 master.mkv | grep 'PSNR inf'; ffprobe copies/*.mp4 2>&1 | grep h264""",
    "docs/command-line.md": "test -s archive/day1/a.mkv -a -s archive/tape.mkv",
    "docs/clusters.md": "wavebrook encode in.mov -o one.mkv --profile dirac; wavebrook verify whole.mkv --source one.mkv",
    "docs/live.md": "for name in recording camera; do wavebrook verify --strict $name.mkv; ffprobe $name.mkv 2>&1 | grep Audio; done",
}

PROGRAMS = (r"wavebrook(-[\w-]+)?|ff(mpeg|play|probe)|gst-[\w.-]+|(/usr/bin/)?python3?|pip|cmake|ctest|cpack|cd|cc|nvcc|compute-sanitizer|"
            r"parallel|seq|sudo|apt(-get)?|git|(scripts|benchmarks|tests|build|\.ci)/[\w/-]+")
PLACEHOLDER = r"(?<![\w$-])[A-Z][A-Z_]*(?![\w=])"
OUTPUT = r"(?:-o |>|--framemd5 |--volume |--screenshot |filesink location=|\bsend .*--sdp |Writer\(\")([\w./%{}-]+)"
LISTENER = r"wavebrook receive|--listen|wavebrook-viewer.*--sdp"
ENDLESS_SENDER = """ffmpeg -v error -re -stream_loop -1 -i clip.mp4 -t 60 -c:v rawvideo -c:a pcm_s16le -f nut - |
    wavebrook send - -q --to 127.0.0.1:$PORT --fec 5x5"""


def parts_of(page):
    """The page as (label, text) in order. Prose has the label None."""
    pieces = re.split(r"^ *```(.*)\n", (SOURCE / page).read_text(), flags=re.M)
    assert len(pieces) % 4 == 1 and not any(pieces[3::4]), "a code block is not closed"
    return [(pieces[i - 1] if i % 4 == 2 else None, pieces[i]) for i in range(0, len(pieces), 2)]


def is_complete_command(text):
    """A program alone, or with just its subcommand, is only a name. Words in capitals make a synopsis."""
    is_call = re.match(rf"\s*(\w+=\S+ )*({PROGRAMS}) +\S", text) and not re.fullmatch(r"wavebrook \w+", text)
    return bool(is_call) and not re.search(PLACEHOLDER, text)


def examples_of(page):
    """Each is a list of shell commands."""
    for label, text in parts_of(page):
        if label == "sh":
            yield [command for command in re.split(r"(?<![\\|])\n", text) if command and not command.startswith("#")]
        elif label == "python":
            yield [f"{sys.executable} - <<'END'\n{text}END"]
        elif label is None:
            spans = (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text))
            yield from ([span] for span in spans if is_complete_command(span))


def missing_for(command):
    """Whatever it needs that a build or a machine may lack."""
    missing = [name for name in ("wavebrook-viewer", "xvfb-run", "parallel") if f"{name} " in command and not shutil.which(name)]
    if command.startswith("gst-") and not Path("build/gstreamer/libgstwavebrook.so").exists():
        missing.append("the GStreamer plugin")
    return missing


def free_ports():
    """The first of the eight that a link uses. They lie above those of tests/app/link-steps, and below the system's own."""
    for attempt in range(170):
        first = 31000 + (os.getpid() + attempt) % 170 * 10
        with contextlib.suppress(OSError), contextlib.ExitStack() as sockets:
            for port in range(first, first + 8):
                sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            return first
    pytest.fail("no ports are free")


@contextlib.contextmanager
def started(script, **streams):
    """Whatever the script has started ends with it."""
    process = subprocess.Popen(["bash", "-ceo", "pipefail", script], stdin=subprocess.DEVNULL, start_new_session=True, **streams)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)  # It lets Xvfb remove its lock.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=5)
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run(script):
    with open("printed", "ab") as printed, open("messages", "wb") as messages:
        with started("set -x\n" + script, stdout=printed, stderr=messages) as process, contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout=60)
    assert process.returncode == 0, f"{script}\n{Path('messages').read_text(errors='replace')[-2000:]}"


def run_example(commands):
    script = "\n".join(commands)
    addresses = set(re.findall(r"--(?:to|listen)[ =](\S+)|(\w+://|\d+(?:\.\d+){3}\S*)", script))
    assert {"".join(found) for found in addresses} <= {"127.0.0.1:$PORT"}, f"this might leave the machine: {script}"
    with started(ENDLESS_SENDER) if re.search(LISTENER, script) else contextlib.nullcontext():
        run(script)
    for name in set(re.findall(OUTPUT, script)) - {"-"}:
        pattern = re.sub(r"%\d*d|{}", "*", name) + ("*" if name.endswith("/") else "")
        assert any(path.stat().st_size > 0 for path in Path().glob(pattern)), f"no {name} after {script}"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, options in INPUTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *options.split(), folder / name], check=True, timeout=60)
    # Without setup, no script can install or build anything.
    shutil.copytree(SOURCE / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("setup"))
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_work(page, inputs, monkeypatch):
    shutil.copytree(inputs, ".", dirs_exist_ok=True)
    Path("build").symlink_to(Path(shutil.which("wavebrook")).parent)
    monkeypatch.setenv("PORT", str(free_ports()))
    monkeypatch.setenv("XDG_STATE_HOME", os.getcwd())
    monkeypatch.setenv("PARALLEL_HOME", os.getcwd())
    monkeypatch.setenv("clip", "assets/cockatoo-720p.mp4")  # The README sets it once, for the rest of the page.
    missing = set()
    for example in examples_of(page):
        commands = [command for command in example if not any(re.match(start, command) for start in NOT_RUN)]
        for pattern, stand_in in STAND_INS.items():
            commands = [re.sub(pattern, stand_in, command) for command in commands]
        missing.update(name for command in commands for name in missing_for(command))
        # No command needs the viewer's result. Without any other program, the rest of the example cannot work.
        commands = [command for command in commands if not ("wavebrook-viewer " in command and missing_for(command))]
        if commands and not any(map(missing_for, commands)):
            run_example(commands)
    if page in RESULTS:
        run(RESULTS[page])
    if missing:
        pytest.skip(f"the examples passed, except that some were left out for lack of {', '.join(sorted(missing))}")


@pytest.mark.parametrize("page", PAGES)
def test_no_command_escapes(page):
    parts = parts_of(page)
    labels = [label for label, _ in parts if label is not None]
    if page == "docs/library.md":
        labels.remove("c")  # Installed.TheOpeningOfTheLibrarysPageWorks runs it.
    assert set(labels) <= {"sh", "python", "text"}, "label each code block as sh, python or text"
    for label, text in parts:
        if label is None:
            unfenced = re.findall(r"(?:\A|\n)\n(?: {4}|\t).*|~~~|<pre|<code", text)
            assert not unfenced, "fence each code block with backticks"
            for script in re.findall(r"`((?:scripts|benchmarks|tests|\.ci)/[\w./-]*)", text):
                assert (SOURCE / script).exists()
        if label == "text":
            assert not [line for line in text.splitlines() if is_complete_command(line.removeprefix("$ "))], "use an sh block"


def test_each_reason_not_to_run_is_still_needed():
    commands = [command for page in PAGES for example in examples_of(page) for command in example]
    assert not [start for start in NOT_RUN if not any(re.match(start, command) for command in commands)]


def test_every_option_is_in_the_manual(sh):
    """The pages leave the options to the help and to the generated manual page."""
    manual = sh("wavebrook generate man").decode().replace("\\-", "-")
    sections = dict(section.split("\n", 1) for section in manual.split("\n.SS ")[1:])
    subcommands = re.findall(r"^  (\w+) ", sh("wavebrook --help").decode(), re.M)
    assert len(subcommands) > 10
    for name in subcommands:
        options = set(re.findall(r"^ {2,10}(?:-\w, *)?(--[\w-]+)", sh(f"wavebrook {name} --help").decode(), re.M)) - {"--help"}
        assert options == set(re.findall(r"^\\fB(?:-\w,)?(--[\w-]+)", sections[name], re.M)), name


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    def prose_of(name):
        return "".join(text for label, text in parts_of(name) if label is None)

    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose_of(page)):
        target = (SOURCE / page).parent / path if path else SOURCE / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], path
