"""What `kernel -o` and `motion -o` save, as NumPy and OpenCV read it."""
import ctypes
import json
import struct
import subprocess

import cv2
import numpy as np
import pytest
import wavebrook


@pytest.fixture
def planes(sh, make_clip):
    """The three planes of each frame of in.y4m."""
    make_clip("in.y4m", "-pix_fmt yuv444p", frames=3)
    return np.frombuffer(sh("ffmpeg -v error -i in.y4m -f rawvideo -"), np.uint8).reshape(3, 3, 64, 96)


@pytest.fixture
def result_of(sh, planes):
    def run(arguments, program="wavebrook"):
        sh(f"{program} kernel {arguments} --input in.y4m -i 1 -o out.npy --overwrite")
        return np.load("out.npy")
    return run


def test_planes_equal_opencvs(sh, planes, result_of):
    median = cv2.medianBlur(planes[0, 0], 5)
    assert np.array_equal(result_of("median --window 5"), median)
    sh("wavebrook kernel median --window 5 --input in.y4m -o out.png")
    assert np.array_equal(cv2.imread("out.png")[..., 1], median)
    taps = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
    assert np.array_equal(result_of("sharpen", "wavebrook-sharpen"), cv2.filter2D(planes[0, 0], -1, taps, borderType=cv2.BORDER_REPLICATE))
    assert result_of("dilate --bits 10").max() > 255


def test_lists_equal_numpys(planes, result_of):
    pixels = (planes[0].astype(np.uint32) << np.array([16, 8, 0], np.uint32)[:, None, None]).sum(0, np.uint32).ravel()
    assert result_of("argmin")["index"] == pixels.argmin()
    keys = pixels * np.uint32(0x9E3779B9)
    assert np.array_equal(result_of("sort"), np.sort(keys))
    assert np.array_equal(result_of("sort --values")["value"], np.argsort(keys, kind="stable"))


def test_motion_is_that_of_the_table(sh, result_of):
    sh("wavebrook motion in.y4m -o motion.npy; wavebrook motion in.y4m -o motion.csv")
    motion = np.load("motion.npy")
    assert motion.shape == (2, 4, 6, 3) and motion.any()
    assert np.array_equal(motion.reshape(-1, 3), np.loadtxt("motion.csv", int, delimiter=",", skiprows=1)[:, 5:])
    assert np.array_equal(result_of("sad"), motion[0])


def test_every_kernel_saves_both_forms(sh, result_of):
    shapes = {"wavelet": (3 * 64 * 96,), "ivtc": (4, 9216), "denoise": (1, 9216), "deinterlace-mc": (1, 9216), "tonemap": (1, 9216),
              "progressive": (2, 9216), "despot": (1, 9216), "fps": (2, 9216), "scale": (1, 2304), "crop": (1, 2304),
              "sad": (4, 6, 3), "sad3d": (64, 96, 64),
              "argmin": (), "sort": (64 * 96,), "convert": (64, 96, 4)}
    for name in (kernel["name"] for kernel in json.loads(sh("wavebrook kernel --json"))["kernels"]):
        assert result_of(name).shape == shapes.get(name, (64, 96)), name
        sh(f"wavebrook kernel {name} --input in.y4m -i 1 -o {name}.png")
        assert cv2.imread(f"{name}.png").std() > 1, name


@pytest.mark.parametrize("output, status", [("out.txt", 2), ("wide.png", 2), ("taken.npy", 1)])
def test_a_wrong_output_is_refused(sh, output, status):
    sh("echo mine > taken.npy")
    assert subprocess.run(["wavebrook", "kernel", "sort", "-x", "20000", "-y", "1", "-o", output], capture_output=True).returncode == status
    assert sh("cat taken.npy") == b"mine\n"


def test_dlpack_is_versioned_on_request_and_copies_on_request():
    picture = np.arange(64, dtype=np.uint8).reshape(8, 8)

    class Foreign:
        __dlpack__, __dlpack_device__ = picture.__dlpack__, picture.__dlpack_device__

    result, pointer_in = wavebrook.dilate(Foreign(), 1), ctypes.pythonapi.PyCapsule_GetPointer
    pointer_in.restype, pointer_in.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    for copies in (None, True):
        capsule = result.__dlpack__(max_version=(1, 1), copy=copies)
        version, _, _, flags, data = struct.unpack("5Q", ctypes.string_at(pointer_in(capsule, b"dltensor_versioned"), 40))
        assert (version, flags, data == result.numpy().ctypes.data) == ((1, 2, False) if copies else (1, 0, True))
        assert ctypes.string_at(data, 64) == bytes(range(64))
    assert np.from_dlpack(result).flags.writeable or np.__version__ < "2.2.5"
