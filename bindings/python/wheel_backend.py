"""Builds the wheel and the source archive for pip (PEP 517). It needs no package but Debian's, so it works without a network.

`--config-settings build-dir=FOLDER` keeps the build there, and `cmake=OPTIONS` adds options for CMake.
"""
import base64
import hashlib
import io
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Optional

SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "CHANGELOG.md", "pyproject.toml", "app", "assets", "bindings", "cmake", "codec",
           "docs", "examples", "kernels", "scripts"]


def version() -> str:
    return str(re.findall(r"Wavebrook VERSION (\S+)", Path("CMakeLists.txt").read_text())[0])


def metadata() -> bytes:
    return (f"Metadata-Version: 2.2\nName: wavebrook\nVersion: {version()}\nSummary: GPU video codec, filters and kernels\n"
            "License: MIT\nRequires-Python: >=3.9\nRequires-Dist: numpy>=1.22\n").encode()


def build_sdist(sdist_directory: str, config_settings: Optional[dict[str, str]] = None) -> str:
    name = f"wavebrook-{version()}"
    with tarfile.open(Path(sdist_directory) / f"{name}.tar.gz", "w:gz") as archive:
        for source in SOURCES:
            archive.add(source, f"{name}/{source}", filter=lambda member: None if "__pycache__" in member.name else member)
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(metadata())
        archive.addfile(entry, io.BytesIO(metadata()))
    return f"{name}.tar.gz"


def build_wheel(wheel_directory: str, config_settings: Optional[dict[str, str]] = None, metadata_directory: Optional[str] = None) -> str:
    settings = config_settings or {}
    with tempfile.TemporaryDirectory() as temporary:
        build = Path(settings.get("build-dir", temporary))
        files = {f"wavebrook/{path.name}": path.read_bytes() for path in build_package(build, shlex.split(settings.get("cmake", "")))}
    name = f"wavebrook-{version()}"
    tag = "cp{0}{1}-cp{0}{1}-{2}".format(*sys.version_info[:2], re.sub(r"\W", "_", sysconfig.get_platform()))
    files[f"{name}.dist-info/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{name}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: wavebrook\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{name}.dist-info/METADATA"] = metadata()
    record = [f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
              for path, data in files.items()]
    files[f"{name}.dist-info/RECORD"] = "".join([*record, f"{name}.dist-info/RECORD,,\n"]).encode()
    with zipfile.ZipFile(Path(wheel_directory) / f"{name}-{tag}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, data in files.items():
            wheel.writestr(path, data)
    return f"{name}-{tag}.whl"


def build_package(build: Path, options: list[str]) -> list[Path]:
    if not (build / "CMakeCache.txt").exists():
        options = ["-GNinja", "-DWAVEBROOK_TESTS=OFF", "-DWAVEBROOK_VIEWER=OFF", "-DWAVEBROOK_GSTREAMER=OFF", *options]
    python = os.path.realpath(sys.executable)
    subprocess.run(["cmake", "-S.", f"-B{build}", "-DWAVEBROOK_PYTHON=ON", f"-DPython3_EXECUTABLE={python}", *options], check=True)
    subprocess.run(["cmake", "--build", build, "--target", "wavebrook_python", "--parallel", str(len(os.sched_getaffinity(0)))], check=True)
    package = build / "python" / "wavebrook"
    module = package / f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"
    return [*package.glob("*.py"), *package.glob("*.pyi"), package / "py.typed", module]
