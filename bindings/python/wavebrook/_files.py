"""Video files."""
import bisect
import ctypes
import errno
import itertools
import operator
import os
import weakref
from fractions import Fraction
from typing import Any, Callable, Iterator, Optional, Sequence, SupportsIndex, Union

from . import _native
from ._arrays import Frame, Guarded, Rate, exact_rate, format_of, frame_from, gpu_named, planes_of

Path = Union[str, bytes, "os.PathLike[str]"]


class Reader:
    """The frames of anything that `wavebrook encode` reads, in any order.

    reader[i] is a frame. A slice or a list of numbers gives a stack of them. On "cpu" they are NumPy arrays, and on "cuda" they
    are Arrays. RGB is height x width x 3, and a format with several planes, such as yuv420p, gives a tuple. The options are
    decoder, program, and for bare samples or images size, input_pix_fmt and rate.
    """

    def __init__(self, path: Path, format: str = "rgb24", device: object = "cpu", **options: Any) -> None:
        self._path, self._format, self._device, self._options = os.fsencode(path), format, str(device), options
        self._gpu = gpu_named(device)
        self._times: Optional[tuple[float, ...]] = None
        self._open()
        self.width, self.height, numerator, denominator = self._reader.call(_native.Reader.format)
        self.rate = Fraction(numerator, denominator)

    def __len__(self) -> int:
        """The first call makes a pass over the file, without decoding it."""
        return self._own().call(_native.Reader.count)

    def __getitem__(self, index: Union[SupportsIndex, slice, Sequence[SupportsIndex]]) -> Frame:
        is_stack = isinstance(index, (slice, Sequence)) or len(getattr(index, "shape", ())) > 0
        given: Any = range(len(self))[index] if isinstance(index, slice) else index
        numbers = [self._number(operator.index(one)) for one in (given if is_stack else [given])]
        planes = self._own().call(lambda reader: reader.read(numbers))
        if planes is None:
            raise IndexError("the video ends before that frame")
        return frame_from(planes if is_stack else [stack[0] for stack in planes], self._gpu is None)

    def __iter__(self) -> Iterator[Frame]:
        for number in itertools.count():
            planes = self._own().call(lambda reader: reader.read([number]))
            if planes is None:
                return
            yield frame_from([stack[0] for stack in planes], self._gpu is None)

    @property
    def times(self) -> tuple[float, ...]:
        """When a player shows each frame, in seconds."""
        if self._times is None:
            self._times = tuple(self._own().call(_native.Reader.times))
        return self._times

    def index_at(self, seconds: float) -> int:
        """The number of the frame that is on show at that time."""
        number = bisect.bisect_right(self.times, seconds + 1e-6) - 1
        if number < 0 or seconds >= self.times[-1] + 1 / self.rate:
            raise IndexError(f"no frame is on show at {seconds} s")
        return number

    def close(self) -> None:
        """Let go of the file. The frames that were read stay as they are."""
        self._own().close()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "Reader"], tuple[Any, ...]]:
        return _reopened, (self._path, self._format, self._device, self._options)

    def _open(self) -> None:
        try:
            native = _native.Reader(self._path, self._format, self._gpu, self._options)
        except _native.Error as error:
            if os.path.lexists(self._path) or b"%" in self._path or self._path == b"-":
                raise
            raise FileNotFoundError(errno.ENOENT, str(error)) from None
        self._reader = Guarded(native)
        self._process = os.getpid()
        _open_readers.add(self._reader)

    def _own(self) -> Guarded[_native.Reader]:
        if self._process != os.getpid() and self._reader.native is not None:
            self._open()
        return self._reader

    def _number(self, index: int) -> int:
        number = index + len(self) if index < 0 else index
        if not 0 <= number < 1 << 48:
            raise IndexError(f"there is no frame {index}")
        return number


class Writer:
    """`wavebrook encode` on frames from a program. The first frame gives the size, and the file appears when it is closed.

    The options are those of `encode`, such as profile="dirac", ratio=10, filters="denoise" or overwrite=True. `format` is
    FFmpeg's name for the frames' layout. It is not needed for RGB, or for three 8-bit planes.
    """

    def __init__(self, path: Path, rate: Rate = 25, format: Optional[str] = None, **options: Any) -> None:
        try:
            self._writer = Guarded(_native.Writer(os.fsencode(path), str(exact_rate(rate)), options))
        except _native.Error as error:
            if os.path.isfile(path) and not options.get("overwrite"):
                raise FileExistsError(errno.EEXIST, str(error)) from None
            raise
        self._format = format
        self._has_frames = False
        self._finish = weakref.finalize(self, _finish_forgotten, self._writer, os.getpid())

    def write(self, frame: Frame) -> None:
        """Copy a frame, which is coded on other threads. It raises if an earlier one has failed."""
        planes = planes_of(frame)
        format = format_of(planes, self._format)
        self._writer.call(lambda writer: writer.write(planes, format))
        self._format, self._has_frames = format, True

    def close(self) -> None:
        """Code the remaining frames, and give the file its name."""
        if self._finish.detach() is not None:
            try:
                self._writer.call(_native.Writer.finish)
            finally:
                self._writer.close()

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, error: object, *details: object) -> None:
        """After an exception, the frames so far are kept."""
        if error is not None and not self._has_frames:
            self._finish.detach()
            self._writer.close()
        self.close()


def _reopened(path: bytes, format: str, device: str, options: dict[str, Any]) -> Reader:
    return Reader(path, format, device, **options)


def _finish_forgotten(writer: Guarded[_native.Writer], process: int) -> None:
    if process != os.getpid():
        return _abandon(writer.native)
    try:
        writer.call(_native.Writer.finish)
    except ValueError:
        pass  # It has no frame, so nothing is lost.
    finally:
        writer.close()


def _abandon(native: object) -> None:
    """A forked process lacks the object's threads, and would wait for them for ever if it were destroyed."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(native))


def _abandon_readers() -> None:
    for reader in _open_readers:
        _abandon(reader.native)


_open_readers: "weakref.WeakSet[Guarded[_native.Reader]]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_abandon_readers)
