"""These need a GPU, and the libraries that they name."""
import numpy as np
import pytest
import wavebrook

torch = pytest.importorskip("torch")
pytestmark = [pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
              pytest.mark.filterwarnings("ignore::wavebrook.Note")]
PICTURE = np.random.default_rng(3).integers(0, 256, (150, 277, 3), np.uint8)


class Unknown:
    """An array of a library whose stream we cannot know."""

    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


@pytest.mark.parametrize("library", ["torch", "cupy", "jax.numpy"])
def test_results_are_the_cpus_and_stay_on_the_gpu(library):
    module = pytest.importorskip(library)
    whole = torch.from_numpy(PICTURE).cuda() if library == "torch" else module.asarray(PICTURE)
    for view in (lambda a: a[..., 0], lambda a: a[1::2, 5:, 2], lambda a: a[..., 1].T):
        for call in (lambda a: wavebrook.median(a, 5), wavebrook.erode, lambda a: wavebrook.haar(a, 2),
                     lambda a: wavebrook.wavelet(a, levels=3),
                     lambda a: wavebrook.motion(a, wavebrook.dilate(a)), lambda a: wavebrook.stereo(a, wavebrook.dilate(a), "sgm"),
                     lambda a: wavebrook.inverse_wavelet(wavebrook.wavelet(a)), lambda a: wavebrook.filter([a, a], "denoise=9")[1]):
            result = call(view(whole))
            assert result.device == "cuda:0"
            assert np.array_equal(torch.from_dlpack(module.from_dlpack(result)).cpu().numpy(), call(view(PICTURE)))
    with pytest.raises(ValueError, match="cuda:0"):
        wavebrook.motion(whole[..., 0], PICTURE[..., 0])
    with pytest.raises(TypeError):
        np.asarray(wavebrook.median(whole))


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, Unknown])
def test_nothing_is_stale_between_a_producers_stream_and_a_consumers(wrap):
    producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
    seen = []
    for i in range(1000):
        with torch.cuda.stream(producer):
            given = torch.empty((1080, 1920), dtype=torch.uint8, device="cuda")
            torch.cuda._sleep(100_000 * (i % 3))
            result = wavebrook.median(wrap(given.fill_(i % 251)), 7)
        with torch.cuda.stream(consumer):
            taken = torch.from_dlpack(result)
            torch.cuda._sleep(200_000 * (i % 2))
            seen.append(torch.stack(taken.aminmax()))
    torch.cuda.synchronize()
    assert torch.stack(seen).cpu().tolist() == [[i % 251] * 2 for i in range(1000)]


@pytest.mark.parametrize("options", [{}, {"lossless": True}, {"profile": "dirac"}])
def test_files_are_the_same_from_either_memory(options, make_clip):
    make_clip("in.mp4", size="320x240")
    for device in ("cpu", "cuda"):
        with wavebrook.Writer(f"{device}.mkv", **options) as writer:
            for frame in wavebrook.Reader("in.mp4", device=device, decoder="gpu" if device == "cuda" else "cpu"):
                writer.write(frame)
    assert open("cpu.mkv", "rb").read() == open("cuda.mkv", "rb").read()
    order = [20, 3, 4, 5, 29, 0]
    assert np.array_equal(torch.from_dlpack(wavebrook.Reader("cuda.mkv", device="cuda")[order]).cpu(), wavebrook.Reader("cpu.mkv")[order])
    encoder = wavebrook.Encoder(**options)
    stream = b"".join(encoder.encode(torch.from_numpy(PICTURE).cuda()) + encoder.flush())
    assert np.array_equal(wavebrook.Decoder(device="cuda").decode(stream)[0].numpy(), wavebrook.Decoder().decode(stream)[0])


@pytest.mark.parametrize("options", ["-bf 3", "-bf 0", "-x264-params open-gop=1"])
def test_clips_are_the_same_from_the_cards_decoders(options, make_clip):
    names = [make_clip(f"{crf}.mp4", f"-pix_fmt yuv420p -g 12 -crf {crf} {options}", frames=60, size="320x240") for crf in (20, 30)]
    random, before = np.random.default_rng(1), wavebrook._native.count_packets(0)
    for frames in (1, 5, 60):
        clips = [(name, random.permutation(60)[:frames]) for name in 3 * names]
        on_card = torch.from_dlpack(wavebrook.read_clips(clips, filters="scale=64x48", device="cuda", decoder="gpu"))
        assert np.array_equal(on_card.cpu(), expected := wavebrook.read_clips(clips, filters="scale=64x48"))
    assert wavebrook._native.count_packets(0)[1] > before[1]
    assert wavebrook.compare(on_card[0], on_card[1]) == wavebrook.compare(expected[0], expected[1])
    grey = wavebrook.Reader(names[0], format="gray", device="cuda")[7]
    assert np.array_equal(np.from_dlpack(grey, device="cpu") if np.__version__ >= "2.1" else grey.numpy(),
                          wavebrook.Reader(names[0], format="gray")[7])


def test_a_call_within_a_graphs_capture_is_refused():
    picture = torch.from_numpy(PICTURE).cuda()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        picture.add_(1)
        with pytest.raises(RuntimeError, match="graph is captured"):
            wavebrook.median(picture)
