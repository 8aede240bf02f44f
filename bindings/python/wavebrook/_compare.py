"""Measuring quality."""
import itertools
from typing import Any, Iterable, NamedTuple, Optional

from . import _native
from ._arrays import Frame, Rate, exact_rate, format_or_grey_of, planes_of


class Quality(NamedTuple):
    """PSNR and XPSNR are in dB, and infinite for equal frames. A picture under 8x8 has no SSIM."""

    psnr: float
    ssim: Optional[float]
    xpsnr: float


def compare(a: Any, b: Any, format: Optional[str] = None, rate: Rate = 25) -> Quality:
    """Measure `b` against the original `a`, on the device that holds them, as FFmpeg's filters do.

    Each is a frame, a stack of frames, or anything else that gives frames, such as a list or a Reader. PSNR and SSIM cover all
    components. XPSNR is that of luma, or of green, and goes by the frame rate. A stack of grey frames needs format="gray".
    """
    format = format or getattr(a, "_format", None)
    comparer = None
    for original, other in itertools.zip_longest(_frames_of(a, format), _frames_of(b, format)):
        if original is None or other is None:
            raise ValueError("the two have different numbers of frames")
        planes = planes_of(original)
        if comparer is None:
            comparer = _native.Comparer(planes[0], format_or_grey_of(planes, format), float(exact_rate(rate)))
        comparer.add(planes, planes_of(other))
    if comparer is None:
        raise ValueError("there is no frame to compare")
    return Quality(*comparer.result())


def _frames_of(given: Any, format: Optional[str]) -> Iterable[Frame]:
    if isinstance(given, tuple):
        return [given] if len(planes_of(given)[0].shape) == 2 else zip(*given)
    if not hasattr(given, "shape"):
        frames: Iterable[Frame] = iter(given)
        return frames
    frame_dimensions = 2 if format is not None and format.startswith("gray") else 3
    return [given] if len(given.shape) <= frame_dimensions else (given[i] for i in range(len(given)))
