"""The kernels. On a GPU, each call only queues its work."""
import re
from typing import Optional

import numpy
from numpy.typing import DTypeLike

from . import _native
from ._arrays import AnyArray, like, operand

_LONE_SCALE = re.compile(r"scale=\d+x\d+")


def limit_threads(threads: int) -> None:
    """Set the most CPU threads that work at once, for the whole process."""
    _native.limit_threads(threads)


def median(a: AnyArray, size: int = 3) -> AnyArray:
    """The median of the square around each sample, whose side is 3, 5 or 7. The edge repeats.

    The array is uint8 or uint16, and height x width with up to 4 channels after that. Each is filtered separately.
    """
    return like(_native.filter_window(operand(a), "median", size), a)


def dilate(a: AnyArray, size: int = 3) -> AnyArray:
    """The maximum of the square around each sample, whose side is odd and up to 31. See median."""
    return like(_native.filter_window(operand(a), "dilate", size), a)


def erode(a: AnyArray, size: int = 3) -> AnyArray:
    """The minimum of the square around each sample, whose side is odd and up to 31. See median."""
    return like(_native.filter_window(operand(a), "erode", size), a)


def scale(a: AnyArray, width: int, height: int) -> AnyArray:
    """The picture at another size, by the Lanczos of the filter `scale`. A side of 0 keeps the proportions.

    The array is as for median, so premultiply an alpha first.
    """
    return like(_native.scale(operand(a), f"scale={width:d}x{height:d}"), a)


def scaled_directly(frames: object, chain: str) -> Optional[list[AnyArray]]:
    """What `filter` gives if the chain only scales a list of equal grey or RGB frames, which need no planes. Otherwise None."""
    if not isinstance(frames, (list, tuple, numpy.ndarray)) or len(frames) == 0 or not _LONE_SCALE.fullmatch(chain):
        return None
    first = frames[0]
    shape = getattr(first, "shape", ())
    if len(shape) != 2 and shape[2:] != (3,):
        return None
    for frame in frames[1:]:
        if getattr(frame, "shape", ()) != shape or frame.dtype != first.dtype:
            return None
    return [like(_native.scale(operand(frame), chain), frame) for frame in frames]


def haar(a: AnyArray, levels: int = 1) -> AnyArray:
    """VC-2's Haar transform of a uint8, uint16 or int16 picture, with up to 8 levels, as int16 modulo 2**16.

    The bands lie side by side with the coarsest at the top left. Each side is rounded up to a multiple of 2**levels.
    """
    return like(_native.analyse(operand(a), None, levels), a)


def wavelet(a: AnyArray, wavelet: str = "dd97", levels: int = 1) -> AnyArray:
    """The encoder's transform of a uint8 or uint16 picture, with up to 4 levels, as int32.

    The wavelets are those of --wavelet. The middle of the type's range counts as zero, and the bands lie as for haar.
    """
    return like(_native.analyse(operand(a), wavelet, levels), a)


def inverse_haar(bands: AnyArray, levels: int = 1, shape: Optional[tuple[int, int]] = None, dtype: DTypeLike = "int16") -> AnyArray:
    """Exactly the picture that haar was given, if this is told its shape and its type."""
    return _synthesise(bands, None, levels, shape, dtype)


def inverse_wavelet(bands: AnyArray, wavelet: str = "dd97", levels: int = 1, shape: Optional[tuple[int, int]] = None,
                    dtype: DTypeLike = "uint8") -> AnyArray:
    """Exactly the picture that wavelet was given, if this is told its shape and its type. Other values are clipped."""
    return _synthesise(bands, wavelet, levels, shape, dtype)


def motion(previous: AnyArray, current: AnyArray, block: int = 16, range: int = 16, search: str = "exhaustive") -> AnyArray:
    """Match each block of one uint8 picture in the one before, as `wavebrook motion` does.

    The result is int32, and rows x columns x [dx, dy, cost]. The block at (x, y) came from (x + dx, y + dy).
    """
    return like(_native.motion(operand(previous), operand(current), block, range, search), previous)


def stereo(left: AnyArray, right: AnyArray, method: str = "blocks", window: int = 9, min_disparity: int = 0, disparities: int = 64,
           fill: bool = False) -> AnyArray:
    """The disparity of a rectified uint8 pair that is grey or RGB, as `wavebrook stereo` finds it.

    The result is uint16 in units of 1/256 pixel, and 0 where there is no match. The method "sgm" has no window.
    """
    return like(_native.stereo(operand(left), operand(right), method, window, min_disparity, disparities, fill), left)


def _synthesise(bands: AnyArray, name: Optional[str], levels: int, shape: Optional[tuple[int, int]], dtype: DTypeLike) -> AnyArray:
    kind = numpy.dtype(dtype)
    if str(kind) not in ("uint8", "uint16", "int16" if name is None else ""):
        raise TypeError(f"the picture cannot be {kind}")
    return like(_native.synthesise(operand(bands), name, levels, shape, kind.itemsize, kind.kind == "i"), bands)
