"""Wavebrook's codecs, filters and kernels, on arrays in host or GPU memory.

Arrays may be NumPy's, or through DLPack those of PyTorch, CuPy and JAX. A result lives where its input
did: it is a NumPy array for NumPy's, and otherwise an Array, which from_dlpack takes without a copy.
"""
import atexit

from . import _native
from ._arrays import Note
from ._coding import Decoder, Encoder, Filter, Packet, filter
from ._files import Reader, Writer
from ._kernels import dilate, erode, haar, inverse_haar, inverse_wavelet, limit_threads, median, motion, scale, stereo, wavelet
from ._native import Array, Error

__all__ = ["Array", "Decoder", "Encoder", "Error", "Filter", "Note", "Packet", "Reader", "Writer", "dilate", "erode", "filter",
           "haar", "inverse_haar", "inverse_wavelet", "limit_threads", "median", "motion", "scale", "stereo", "wavelet"]
__version__ = _native.VERSION

atexit.register(_native.settle)
