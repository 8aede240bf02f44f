"""Codecs and filters on frames in memory."""
from typing import Any, Iterable, Optional

import numpy

from . import _native
from ._arrays import Frame, Guarded, Rate, exact_rate, format_of, frame_from, gpu_named, planes_of
from ._kernels import scaled_directly


class Packet(bytes):
    """The bytes of one coded frame. One after another, packets are a bare stream."""

    timestamp: int = 0
    decode_timestamp: int = 0
    is_key: bool = False


class Encoder:
    """Codes frames as VC-2 or Dirac, in memory. The first frame gives the size.

    The options are those of `wavebrook encode` that say how to code, such as profile="dirac", ratio=10 or lossless=True.
    `format` is FFmpeg's name for the frames' layout. It is not needed for RGB, or for three 8-bit planes.
    """

    def __init__(self, rate: Rate = 25, format: Optional[str] = None, **options: Any) -> None:
        self._encoder = Guarded(_native.Encoder(exact_rate(rate).as_integer_ratio(), options))
        self._format = format
        self._frames = 0

    def encode(self, frame: Frame, timestamp: Optional[int] = None) -> list[Packet]:
        """VC-2 gives the frame's packet at once, and Dirac those of a GOP at a time. Timestamps count frames by default."""
        planes = planes_of(frame)
        time = self._frames if timestamp is None else timestamp
        packets = self._encoder.call(lambda encoder: encoder.encode(planes, format_of(planes, self._format), time))
        self._frames += 1
        return _packets_from(packets)

    def flush(self) -> list[Packet]:
        """Give the remaining packets, and one that ends the sequence. Further frames start another."""
        return _packets_from(self._encoder.call(_native.Encoder.flush))


class Decoder:
    """Decodes packets of VC-2 or Dirac to frames of this format, on "cpu" or "cuda". Damage gives a warning."""

    def __init__(self, format: str = "rgb24", device: object = "cpu") -> None:
        self._gpu = gpu_named(device)
        self._decoder = Guarded(_native.Decoder(format, self._gpu))

    def decode(self, packet: bytes) -> list[Frame]:
        """Take one or more whole packets, and give the frames that are now due, in display order."""
        whole = packet if isinstance(packet, bytes) else memoryview(packet).tobytes()
        return self._frames_from(self._decoder.call(lambda decoder: decoder.decode(whole, 0)))

    def flush(self) -> list[Frame]:
        """Give the frames that still wait for their turn. Further packets start a new stream."""
        return self._frames_from(self._decoder.call(_native.Decoder.flush))

    def _frames_from(self, frames: list[tuple[list[_native.Array], int]]) -> list[Frame]:
        return [frame_from(planes, self._gpu is None) for planes, _ in frames]


class Filter:
    """A chain of filters as for `wavebrook filter -f`, on one frame after another.

    Frames come out in the format that they went in. They may also be grey, as height x width. `rate` is their frame rate, which fps
    and the search for repeated frames go by. The options are field_order and backend.
    """

    def __init__(self, chain: str, format: Optional[str] = None, rate: Rate = 25, **options: Any) -> None:
        self._filter = Guarded(_native.Filter(chain, exact_rate(rate).as_integer_ratio(), options))
        self._format = format
        self._is_grey = self._is_numpy = False

    def add(self, frame: Frame) -> list[Frame]:
        """Give the frames that this one completes."""
        planes = planes_of(frame)
        self._is_numpy = isinstance(planes[0], numpy.ndarray)
        self._is_grey = len(planes) == 1 and len(planes[0].shape) == 2 and self._format is None
        if self._is_grey:
            planes, format = 3 * planes, "yuv444p16" if str(planes[0].dtype).endswith("uint16") else "yuv444p"
        else:
            format = format_of(planes, self._format)
        return self._frames_from(self._filter.call(lambda chain: chain.add(planes, format)))

    def flush(self) -> list[Frame]:
        """Give the frames that still wait for later ones. Further frames start a new clip."""
        return self._frames_from(self._filter.call(_native.Filter.flush))

    def _frames_from(self, frames: list[tuple[list[_native.Array], int]]) -> list[Frame]:
        return [frame_from(planes[:1] if self._is_grey else planes, self._is_numpy) for planes, _ in frames]


def filter(frames: Iterable[Frame], chain: str, format: Optional[str] = None, **options: Any) -> list[Frame]:
    """Run a whole clip through a chain such as "denoise,scale=0x360". For a long one, see Filter."""
    scaled = None if format is not None or options else scaled_directly(frames, chain)
    if scaled is not None:
        return scaled
    filters = Filter(chain, format, **options)
    return [made for frame in frames for made in filters.add(frame)] + filters.flush()


def _packets_from(fields: list[tuple[bytes, int, int, bool]]) -> list[Packet]:
    packets = []
    for data, timestamp, decode_timestamp, is_key in fields:
        packet = Packet(data)
        packet.timestamp, packet.decode_timestamp, packet.is_key = timestamp, decode_timestamp, is_key
        packets.append(packet)
    return packets
