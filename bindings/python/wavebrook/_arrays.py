"""What the functions and classes share: arrays, frames, devices and notes."""
import ctypes
import os
import re
import sys
import threading
import warnings
from fractions import Fraction
from typing import Any, Callable, Generic, Iterable, Optional, Sequence, TypeVar, Union

import numpy

from . import _native

AnyArray = Any
Frame = Any  # An array, or a tuple with one for each plane.
Rate = Union[int, float, str, Fraction]
Path = Union[str, bytes, "os.PathLike[str]"]
Native = TypeVar("Native", bound=Union[_native.Notes, _native.Video])
Value = TypeVar("Value")


class Note(UserWarning):
    """Something was changed, guessed, left out or damaged."""


def warn(notes: Iterable[str]) -> None:
    for line in notes:
        warnings.warn(line, Note, stacklevel=4)


def abandon(native: object) -> None:
    """A forked process lacks the object's threads, and would wait for them for ever if it were destroyed."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(native))


def absolute(path: Path) -> bytes:
    """A file may be opened again after the program has changed its folder."""
    name = os.fsencode(path)
    return name if name == b"-" or os.path.isabs(name) else os.path.join(os.getcwdb(), name)


class Guarded(Generic[Native]):
    """Lets one thread at a time use a native object, and turns its notes into warnings."""

    def __init__(self, native: Native) -> None:
        self.native: Optional[Native] = native
        self._lock = threading.RLock()

    def __enter__(self) -> Native:
        self._lock.acquire()
        if self.native is None:
            self._lock.release()
            raise ValueError("it is closed")
        return self.native

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def call_if_free(self, work: Callable[[Native], None], patience: float) -> None:
        """Does nothing if it is closed, or if another thread keeps it for so many seconds. With -1 it waits for that thread."""
        if not self._lock.acquire(timeout=patience):
            return
        try:
            if self.native is not None:
                work(self.native)
        finally:
            self._lock.release()

    def call(self, work: Callable[[Native], Value]) -> Value:
        with self as native:
            result = work(native)
            notes = native.take_notes()
        warn(notes)
        return result

    def close(self) -> None:
        with self._lock:
            self.native = None


def refuse_capture() -> None:
    """Even opening a stream would spoil the graph that PyTorch is capturing."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
        raise RuntimeError("Wavebrook cannot run while a graph is captured, as it allocates memory and waits for the GPU")


def operand(array: AnyArray) -> tuple[AnyArray, int]:
    """With the stream that its library is using on a GPU, or 0 if that is not known."""
    if isinstance(array, numpy.ndarray) or not _native.SHARES_STREAMS:
        return array, 0
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor) and array.is_cuda:
        refuse_capture()
        return array, torch.cuda.current_stream(array.get_device()).cuda_stream or _native.DEFAULT_STREAM
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(array, cupy.ndarray):
        return array, cupy.cuda.get_current_stream(array.device.id).ptr or _native.DEFAULT_STREAM
    return array, 0


def lend(array: AnyArray, gpu: int, stream: int) -> object:
    """Gives the DLPack capsule of an array on a GPU. PyTorch and CuPy lend only from the GPU that is selected."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and isinstance(array, torch.Tensor):
        selected, current_stream = torch.cuda.device(gpu), torch.cuda.current_stream
    elif cupy is not None and isinstance(array, cupy.ndarray):
        selected, current_stream = cupy.cuda.Device(gpu), cupy.cuda.get_current_stream
    else:
        return array.__dlpack__(stream=stream)
    with selected:
        refuse_capture()
        if not _native.SHARES_STREAMS:
            current_stream().synchronize()
        return array.__dlpack__(stream=stream if _native.SHARES_STREAMS else -1)


def like(result: _native.Array, given: AnyArray) -> AnyArray:
    return result.numpy() if isinstance(given, numpy.ndarray) else result


def planes_of(frame: Frame) -> list[AnyArray]:
    planes = list(frame) if isinstance(frame, (tuple, list)) else [frame]
    if not planes or not all(hasattr(plane, "shape") for plane in planes):
        raise TypeError(f"a frame is an array or a tuple of arrays, not {type(frame).__name__}")
    return planes


def frame_from(planes: Sequence[_native.Array], as_numpy: bool) -> Frame:
    arrays = [plane.numpy() if as_numpy else plane for plane in planes]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def format_of(planes: Sequence[AnyArray], given: Optional[str]) -> str:
    """Only where the arrays leave no doubt. Deep planes do not show how many of their bits are used."""
    if given is not None:
        return given
    shapes = [tuple(plane.shape) for plane in planes]
    is_deep = str(planes[0].dtype).endswith("uint16")
    if len(shapes) == 1 and len(shapes[0]) == 3 and shapes[0][2] in (3, 4):
        return {3: ("rgb24", "rgb48"), 4: ("rgba", "rgba64")}[shapes[0][2]][is_deep]
    if len(shapes) == 3 and all(len(shape) == 2 for shape in shapes) and not is_deep:
        return "yuv420p" if shapes[1][0] < shapes[0][0] else "yuv422p" if shapes[1][1] < shapes[0][1] else "yuv444p"
    raise ValueError(f"a frame of the shape {', '.join(map(str, shapes))} is not height x width x 3, so it needs format=")


def format_or_grey_of(planes: Sequence[AnyArray], given: Optional[str]) -> str:
    if given is None and len(planes) == 1 and len(planes[0].shape) == 2:
        return "gray16" if str(planes[0].dtype).endswith("uint16") else "gray"
    return format_of(planes, given)


def gpu_named(device: object) -> Optional[int]:
    found = re.fullmatch(r"(cpu)|cuda(?::(\d{1,4}))?", str(device))
    if found is None:
        raise ValueError(f'the device must be "cpu", "cuda" or such as "cuda:1", not "{device}"')
    if found[1]:
        return None
    return int(found[2]) if found[2] else _selected_gpu()


def _selected_gpu() -> int:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and torch.cuda.is_initialized():
        return int(torch.cuda.current_device())
    return int(cupy.cuda.runtime.getDevice()) if cupy is not None and cupy.is_available() else 0


def exact_rate(rate: Rate) -> Fraction:
    exact = Fraction(rate).limit_denominator(1001) if isinstance(rate, float) else Fraction(rate)
    if exact <= 0 or max(exact.numerator, exact.denominator) >= 1 << 31:
        raise ValueError(f"the rate must be above 0, and a fraction of 31 bits, not {rate}")
    return exact
