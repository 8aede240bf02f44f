"""Wavebrook's codecs, filters and kernels, on arrays in host or GPU memory.

Arrays may be NumPy's, or through DLPack those of PyTorch, CuPy and JAX. A result lives where its input
did: it is a NumPy array for NumPy's, and otherwise an Array, which from_dlpack takes without a copy.
"""
import atexit

from . import _native
from ._arrays import Note
from ._coding import Decoder, Encoder, Filter, Packet, filter
from ._compare import Quality, compare
from ._kernels import dilate, erode, haar, inverse_haar, inverse_wavelet, limit_threads, median, motion, scale, stereo, wavelet
from ._native import Array, Error
from ._reading import Reader, read_clips, stop_readers as _stop_readers
from ._writing import Writer

__all__ = ["Array", "Decoder", "Encoder", "Error", "Filter", "Note", "Packet", "Quality", "Reader", "Writer", "compare", "dilate", "erode",
           "filter", "haar", "inverse_haar", "inverse_wavelet", "limit_threads", "median", "motion", "read_clips", "scale",
           "stereo", "wavelet"]
__version__ = _native.VERSION


@atexit.register
def _prepare_exit() -> None:
    _native.stop_other_threads()
    _stop_readers()
    _native.settle()
