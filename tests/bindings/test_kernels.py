import os
import pickle
import signal
import threading
import time

import cv2
import numpy as np
import pytest
import wavebrook

RANDOM = np.random.default_rng(1)


def picture(*shape, dtype=np.uint8):
    return RANDOM.integers(0, np.iinfo(dtype).max + 1, shape, dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_window_filters_equal_opencvs_however_the_array_lies(dtype):
    whole = picture(70, 133, 3, dtype=dtype)
    read_only = np.frombuffer(whole.tobytes(), dtype).reshape(whole.shape)
    packed = (whole, whole[..., :2], whole[:5, :2], picture(9, 40, 4, dtype=dtype))
    for a in (*packed, whole[..., 1], whole[::-1, ::2, 0], whole[3:40, 5:, 2].T, whole[..., ::-1], read_only, whole[:1, :1, 0]):
        plain = np.ascontiguousarray(a)
        assert np.array_equal(wavebrook.median(a, size=5), cv2.medianBlur(plain, 5))
        assert np.array_equal(wavebrook.dilate(a, 7), cv2.dilate(plain, np.ones((7, 7))))
        assert np.array_equal(wavebrook.erode(a), cv2.erode(plain, np.ones((3, 3))))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_scale_and_a_filter_of_one_frame_give_what_a_chain_gives(dtype):
    rgb = picture(70, 133, 3, dtype=dtype)
    for a in (rgb, rgb[::-1, :, ::-1], rgb[..., 0]):
        for width, height in ((45, 33), (200, 90), (0, 20), (1, 1)):
            expected, = wavebrook.Filter(f"scale={width}x{height}").add(a)
            assert np.array_equal(wavebrook.scale(a, width, height), expected)
            assert np.array_equal(wavebrook.filter([a, a], f"scale={width}x{height}"), [expected, expected])


def test_haar_is_differences_and_means():
    a = picture(4, 6).astype(np.int32)
    across = a[:, 1::2] - a[:, ::2]
    low = a[:, ::2] + (across + 1 >> 1)
    halves = np.hstack([low, across])
    down = halves[1::2] - halves[::2]
    assert np.array_equal(wavebrook.haar(a.astype(np.uint8)), np.vstack([halves[::2] + (down + 1 >> 1), down]))
    centred = wavebrook.wavelet(a.astype(np.uint8), "haar")
    centred[:2, :3] += 128
    assert np.array_equal(centred, wavebrook.haar(a.astype(np.uint8)))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_transforms_come_back_exactly(dtype):
    a = picture(37, 51, dtype=dtype)
    assert wavebrook.haar(a, 3).shape == (40, 56)
    assert np.array_equal(wavebrook.inverse_haar(wavebrook.haar(a, 3), 3, a.shape, dtype), a)
    for name in ("dd97", "legall", "fidelity"):
        assert np.array_equal(wavebrook.inverse_wavelet(wavebrook.wavelet(a, name, 4), name, 4, a.shape, dtype), a)
    assert np.array_equal(wavebrook.wavelet(a[:32, :48] >> 3, "haar", 3)[4:], wavebrook.haar(a[:32, :48] >> 3, 3)[4:])


def test_motion_and_stereo_find_a_shift():
    a = picture(64, 100)
    matches = wavebrook.motion(a, np.roll(a, (2, -5), (0, 1)))
    assert matches.shape == (4, 7, 3) and matches[2, 2].tolist() == [5, -2, 0]
    for method in ("blocks", "sgm"):
        for left in (a, picture(64, 100, 3)):
            assert abs(int(wavebrook.stereo(left, np.roll(left, -7, 1), method, disparities=16)[30, 50]) - 7 * 256) < 100


@pytest.mark.parametrize("error, call", [
    (TypeError, lambda: wavebrook.median(np.zeros((4, 4), np.float32))),
    (TypeError, lambda: wavebrook.median(np.zeros((4, 4), np.int16))),
    (TypeError, lambda: wavebrook.median(np.zeros((4, 4), ">u2"))),
    (TypeError, lambda: wavebrook.median(np.zeros((4, 4), bool))),
    (TypeError, lambda: wavebrook.median([[1, 2], [3, 4]])),
    (TypeError, lambda: wavebrook.motion(picture(8, 8), picture(8, 8, dtype=np.uint16))),
    (TypeError, lambda: wavebrook.Encoder(speed=3)),
    (TypeError, lambda: wavebrook.Encoder(qindex="high")),
    (ValueError, lambda: wavebrook.median(picture(4))),
    (ValueError, lambda: wavebrook.median(picture(0, 4))),
    (ValueError, lambda: wavebrook.median(picture(3, 40, 40))),
    (ValueError, lambda: wavebrook.median(picture(4, 4), 4)),
    (ValueError, lambda: wavebrook.haar(picture(4, 4), 99)),
    (ValueError, lambda: wavebrook.haar(picture(4, 4, 3))),
    (ValueError, lambda: wavebrook.motion(picture(8, 8), picture(8, 9))),
    (ValueError, lambda: wavebrook.motion(picture(8, 8), picture(8, 8), block=0)),
    (ValueError, lambda: wavebrook.stereo(picture(8, 8), picture(8, 8, 3))),
    (ValueError, lambda: wavebrook.filter([picture(8, 8)], "blur")),
    (ValueError, lambda: wavebrook.filter([picture(8, 8), picture(8, 10)], "median")),
    (ValueError, lambda: wavebrook.filter([picture(8, 8), picture(8, 10)], "scale=4x4")),
    (ValueError, lambda: wavebrook.scale(picture(8, 8), 0, 0)),
    (ValueError, lambda: wavebrook.scale(picture(8, 8), -1, 4)),
    (ValueError, lambda: wavebrook.scale(picture(8, 8), 4, 1 << 20)),
    (ValueError, lambda: wavebrook.Encoder(ratio=4, qindex=3)),
    (ValueError, lambda: wavebrook.Decoder(device="tpu")),
])
def test_a_wrong_argument_raises(error, call):
    with pytest.raises(error):
        call()


def test_torch_lends_and_takes_arrays_without_a_copy():
    torch = pytest.importorskip("torch")
    a = picture(40, 3, 50)
    result = wavebrook.median(torch.from_numpy(a).permute(0, 2, 1))
    assert (result.shape, result.device, result.dtype) == ((40, 50, 3), "cpu", np.uint8)
    tensor = torch.from_dlpack(result)
    assert tensor.data_ptr() == np.asarray(result).ctypes.data == np.from_dlpack(result).ctypes.data
    del result
    wavebrook.median(picture(40, 50, 3))
    assert np.array_equal(tensor.numpy(), wavebrook.median(a.transpose(0, 2, 1)))
    with pytest.raises(TypeError, match="float32"):
        wavebrook.median(tensor.float())


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
@pytest.mark.parametrize("profile", ["hq", "ld", "dirac"])
def test_encoder_and_decoder_give_the_command_lines_pixels(profile, sh, make_clip):
    sh(f"wavebrook encode {make_clip('in.y4m', frames=9)} -o out.vc2 --profile {profile}")
    encoder, decoder = wavebrook.Encoder(profile=profile), wavebrook.Decoder("yuv420p")
    packets = [packet for frame in wavebrook.Reader("in.y4m", "yuv420p") for packet in encoder.encode(frame)] + encoder.flush()
    assert packets[0].is_key and sorted(packet.timestamp for packet in packets[:-1]) == list(range(9))
    assert pickle.loads(pickle.dumps(packets[1])).timestamp == packets[1].timestamp
    frames = [frame for packet in packets for frame in decoder.decode(packet)] + decoder.flush()
    assert b"".join(plane.tobytes() for frame in frames for plane in frame) == sh("wavebrook decode out.vc2 --raw -o -")


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
def test_lossless_rgb_stays_rgb_and_damage_is_a_warning():
    frame = picture(33, 47, 3)
    packet, = wavebrook.Encoder(lossless=True).encode(frame)
    assert np.array_equal(wavebrook.Decoder().decode(packet)[0], frame)
    with pytest.warns(wavebrook.Note):
        assert len(wavebrook.Decoder().decode(packet[:-50] + bytes(50))) == 1


def test_filter_gives_the_command_lines_pixels(sh, make_clip):
    chain = "deinterlace-mc=field,denoise=4,scale=48x0"
    make_clip("in.y4m", "-pix_fmt yuv420p -chroma_sample_location left", frames=6)
    frames = wavebrook.filter(wavebrook.Reader("in.y4m", "yuv420p"), chain, field_order="bff")
    made = b"".join(plane.tobytes() for frame in frames for plane in frame)
    assert made == sh(f"wavebrook filter in.y4m --raw -o - -f {chain} --field-order bff")
    for a in (picture(20, 30), picture(20, 30, 3, dtype=np.uint16)[:, ::-1]):
        assert np.array_equal(wavebrook.filter([a], "median=5")[0], wavebrook.median(a, 5))


@pytest.mark.filterwarnings("ignore::wavebrook.Note")
def test_other_threads_run_during_work_and_ctrl_c_ends_it():
    encoder = wavebrook.Encoder(profile="dirac", backend="reference", gop=300)
    for _ in range(299):
        encoder.encode(picture(128, 128, 3))
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        encoder.flush()
        time.sleep(0)
    assert encoder.flush() == []
