"""Reading video files."""
import bisect
import collections
import contextlib
import errno
import itertools
import operator
import os
import shutil
import weakref
from fractions import Fraction
from typing import IO, Any, Callable, Iterable, Iterator, Optional, Sequence, SupportsIndex, Union

import numpy
from numpy.typing import NDArray

from . import _native
from ._arrays import Frame, Guarded, Path, Value, abandon, absolute, frame_from, gpu_named, warn

Source = Union[Path, bytearray, memoryview, IO[bytes]]

# After this many reads that each go a little way forward, reading ahead is likely to pay.
_READS_IN_A_ROW, _MAX_STEP = 3, 32
# No loop says when such a reader is done, so only the latest few keep their threads.
_MAX_READING_AHEAD = 8


class _File:
    """Gives a path to any source. Bytes and file objects are copied to a file in memory."""

    def __init__(self, source: Any) -> None:
        self.is_copy = _is_content(source) or (hasattr(source, "read") and not isinstance(source, os.PathLike))
        if not self.is_copy:
            self.path = absolute(source)
            return
        descriptor = _native.open_memory_file()
        self.path = f"/proc/self/fd/{descriptor}".encode()
        self._close = weakref.finalize(self, os.close, descriptor)
        self._close.atexit = False
        with open(descriptor, "wb", closefd=False) as copy:
            if _is_content(source):
                copy.write(source)
                return
            if hasattr(source, "seekable") and source.seekable():
                source.seek(0)
            shutil.copyfileobj(source, copy)

    def content(self) -> bytearray:
        with open(self.path, "rb") as copy:
            return bytearray(copy.read())

    def close(self) -> None:
        if self.is_copy:
            self._close()


class Reader:
    """The frames of anything that `wavebrook encode` reads, in any order. It takes a path, bytes or a binary file object.

    reader[i] is a frame. A slice, a list of numbers or a mask gives a stack of them. On "cpu" they are NumPy arrays, and on "cuda"
    they are Arrays. RGB is height x width x 3, gray is height x width, and a format with several planes, such as yuv420p, gives a
    tuple. The options are filters, field_order, decoder, program, and for bare samples or images size, input_pix_fmt and rate.
    """

    _times: Optional[tuple[float, ...]] = None
    _latest = 0  # This frame was asked for last.
    _in_a_row = 0
    _iterations = 0  # So many loops over the frames are under way.

    def __init__(self, path: Source, format: str = "rgb24", device: object = "cpu", **options: Any) -> None:
        self._attach(path, format, gpu_named(device), options, None)
        self._learn(self._call(_native.Video.open))

    def __len__(self) -> int:
        """The first call makes the index, without decoding the file."""
        if self._is_pipe:
            raise TypeError("a pipe can be read only once, so it has no length")
        return self._call(_native.Video.count)

    def __getitem__(self, index: Union[SupportsIndex, slice, Sequence[SupportsIndex]]) -> Frame:
        is_stack = isinstance(index, (slice, Sequence)) or len(getattr(index, "shape", ())) > 0
        given: Any = index
        numbers = _numbers_of(given if is_stack else [operator.index(given)], self.__len__)
        numbers = [number + len(self) if number < 0 else number for number in numbers]
        planes = self._call(lambda video: self._read(video, numbers)) if min(numbers, default=0) >= 0 else None
        if planes is None:
            raise IndexError("the video has no such frame")
        return frame_from(planes if is_stack else [stack[0] for stack in planes], self._gpu is None)

    def __iter__(self) -> Iterator[Frame]:
        self._iterations += 1
        try:
            for number in itertools.count():
                planes = self._call(lambda video: video.read_in_order([number]))
                if planes is None:
                    return
                yield frame_from([stack[0] for stack in planes], self._gpu is None)
        finally:
            self._iterations -= 1
            if self._iterations == 0:
                self._stop_reading()

    @property
    def times(self) -> tuple[float, ...]:
        """When a player shows each frame, in seconds."""
        if self._times is None:
            self._times = tuple(self._call(_native.Video.times))
        return self._times

    @property
    def rate(self) -> Fraction:
        """Frames a second. Where they come irregularly this is their average, so it needs the index."""
        stated: Fraction = self.labels["rate"]
        is_closed = self._video.native is None and self._times is None
        if is_closed and not self._file.is_copy and os.path.isfile(self._file.path):
            return _unopened(self._file.path, self._format, None, self._options)._average_rate(stated)
        return stated if self._is_pipe or is_closed else self._average_rate(stated)

    def _average_rate(self, stated: Fraction) -> Fraction:
        times = self.times
        if len(times) < 2 or abs((times[-1] - times[0]) * stated - (len(times) - 1)) < 0.5 + len(times) / 1000:
            return stated
        return Fraction((len(times) - 1) / (times[-1] - times[0])).limit_denominator(1001)

    def index_at(self, seconds: float) -> int:
        """The number of the frame that is on show at that time."""
        number = bisect.bisect_right(self.times, seconds + 1e-6) - 1
        if number < 0 or seconds >= self.times[-1] + 1 / self.labels["rate"]:
            raise IndexError(f"no frame is on show at {seconds} s")
        return number

    def sound(self, start: float = 0, stop: Optional[float] = None) -> NDArray[numpy.float32]:
        """The first track of sound between two times in seconds, as samples x channels. labels["sample_rate"] is its rate."""
        if not (0 <= start <= (start if stop is None else stop) < 1e8):
            raise ValueError(f"the sound needs times with 0 <= start <= stop, not {start} and {stop}")
        samples, channels = self._call(lambda video: video.sound(start, stop))
        return numpy.frombuffer(samples, numpy.float32).reshape(-1, channels)

    def close(self) -> None:
        """Let go of the file. The frames that were read stay as they are."""
        self._own().close()
        self._file.close()

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Any, ...]:
        identity, index = self._call(_native.Video.knowledge)
        source, known = (self._file.content(), (None, index)) if self._file.is_copy else (self._file.path, (identity, index))
        return (source, self._format, self._gpu, self._options, known), self._facts

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._attach(*state[0])
        self._learn(state[1])

    def _attach(self, source: Source, format: str, gpu: Optional[int], options: dict[str, Any], known: object) -> None:
        self._file, self._format, self._gpu, self._options = _File(source), format, gpu, options
        self._connect(known)

    def _connect(self, known: object) -> None:
        self._video = Guarded(_native.Video(self._file.path, self._format, self._gpu, self._options, known))
        self._process = os.getpid()
        _readers.add(self)

    def _learn(self, facts: dict[str, Any]) -> None:
        self._facts = facts
        self.labels: dict[str, Any] = {**facts, "aspect": Fraction(*facts["aspect"]), "rate": Fraction(*facts["rate"])}
        self.width, self.height = self.labels.pop("size")
        self._is_pipe = self.labels.pop("is_pipe")

    def _own(self) -> Guarded[_native.Video]:
        if self._process != os.getpid():
            inherited = self._video.native
            self._connect(inherited.knowledge() if inherited is not None else None)
            if inherited is None:
                self._video.close()
        return self._video

    def _call(self, work: Callable[[_native.Video], Value]) -> Value:
        try:
            return self._own().call(work)
        except _native.Error as error:
            raise _explained(error, [self]) from None

    def _read(self, video: _native.Video, numbers: list[int]) -> Optional[list[_native.Array]]:
        steps = [after - before for before, after in zip([self._latest, *numbers], numbers)]
        goes_on = bool(steps) and all(0 <= step <= _MAX_STEP for step in steps)
        self._in_a_row = self._in_a_row + 1 if goes_on else 0
        self._latest = numbers[-1] if numbers else self._latest
        if numbers and (self._is_pipe or (self._in_a_row >= _READS_IN_A_ROW and self._iterations == 0)):
            if self._in_a_row == _READS_IN_A_ROW:
                _make_room_for(self)
            return video.read_in_order(numbers)
        if self._iterations == 0:
            video.stop_reading()
        stacks = _native.read_clips([(video, numbers)], False)
        return None if isinstance(stacks, int) else [stack[0] for stack in stacks]

    def _stop_reading(self, patience: float = -1) -> None:
        self._in_a_row = 0
        if self._process == os.getpid():
            self._video.call_if_free(_native.Video.stop_reading, patience)


def read_clips(clips: Iterable[tuple[Union[Source, Reader], Any]], filters: Optional[str] = None, format: Optional[str] = None,
               device: object = None, **options: Any) -> Frame:
    """Read frames of many videos side by side, and stack them as clips x frames x height x width x 3.

    Each clip is a file and the numbers of its frames. The other arguments are those of Reader, and the defaults are "rgb24" and "cpu".
    A Reader may stand for a file, which saves indexing it again. It is then read with its own settings.
    """
    if filters is not None:
        options["filters"] = filters
    readers: dict[object, Reader] = {}
    wanted: list[tuple[Reader, list[int]]] = []
    gpu = gpu_named(device or "cpu")
    for source, indices in list(clips):  # The list keeps each file object alive, and so its id its own.
        key = source if isinstance(source, (str, bytes, os.PathLike)) else id(source)
        if key not in readers:
            readers[key] = source if isinstance(source, Reader) else _unopened(source, format or "rgb24", gpu, options)
        reader = readers[key]
        if options.items() - reader._options.items() or (format or reader._format) != reader._format or (device and gpu != reader._gpu):
            raise ValueError("a Reader is read with its own settings, so give the filters, format and device when you make it")
        wanted.append((reader, _numbers_of(indices, reader.__len__)))
    _check_alike(wanted)

    with contextlib.ExitStack() as locks:
        # Calls on other threads lock their readers in the same order, so none waits for ever.
        videos = {reader: locks.enter_context(reader._own()) for reader in sorted(readers.values(), key=id)}
        try:
            stacks = _native.read_clips([(videos[reader], numbers) for reader, numbers in wanted], True)
        except _native.Error as error:
            raise _explained(error, videos) from None
        notes = [line for video in videos.values() for line in video.take_notes()]
    warn(dict.fromkeys(notes))
    if isinstance(stacks, int):
        raise IndexError(f"clip {stacks} asks for a frame that {os.fsdecode(wanted[stacks][0]._file.path)} does not have")
    return frame_from(stacks, wanted[0][0]._gpu is None)


def _unopened(source: Source, format: str, gpu: Optional[int], options: dict[str, Any]) -> Reader:
    """The pool opens these side by side."""
    reader = Reader.__new__(Reader)
    reader._attach(source, format, gpu, options, None)
    return reader


def _check_alike(clips: list[tuple[Reader, list[int]]]) -> None:
    if not clips:
        raise ValueError("there is no clip to read")
    lengths = sorted({len(numbers) for _, numbers in clips})
    if len(lengths) > 1:
        raise ValueError(f"the clips have {lengths[0]} to {lengths[-1]} frames; cut the longer ones, or repeat a number in the shorter")
    if len({(reader._format, reader._gpu, reader._options.get("decoder")) for reader, _ in clips}) > 1:
        raise ValueError("the clips differ in format, device or decoder; give all the same")


def _is_content(source: object) -> bool:
    """Bytes may also be a path, which is short and has no zero."""
    is_long = isinstance(source, bytes) and (len(source) > 4096 or b"\0" in source or source.startswith(b"YUV4MPEG2 "))
    return is_long or isinstance(source, (bytearray, memoryview))


def _numbers_of(index: Any, count: Callable[[], int]) -> list[int]:
    if isinstance(index, slice):
        return list(range(count())[index])
    given = index.tolist() if hasattr(index, "tolist") else list(index)
    if given and all(isinstance(one, (bool, numpy.bool_)) for one in given):
        if len(given) != count():
            raise IndexError(f"the mask has {len(given)} entries, but the video has {count()} frames")
        return [number for number, is_wanted in enumerate(given) if is_wanted]
    numbers = [operator.index(one) for one in given]
    if any(abs(number) >= 1 << 40 for number in numbers):
        raise IndexError("the video has no such frame")
    return numbers


def _explained(error: _native.Error, readers: Iterable[Reader]) -> Exception:
    for reader in readers:
        path, start = reader._file.path, f"{os.fsdecode(reader._file.path)}: "
        if not str(error).startswith(start):
            continue
        if reader._file.is_copy:
            return _native.Error(f"the bytes given: {str(error).removeprefix(start)}")
        if not os.path.lexists(path) and b"%" not in os.path.basename(path):
            return FileNotFoundError(errno.ENOENT, str(error))
    return error


def _make_room_for(reader: Reader) -> None:
    _reading_ahead.append(weakref.ref(reader))
    oldest = _reading_ahead.popleft()() if len(_reading_ahead) > _MAX_READING_AHEAD else None
    if oldest is not None and oldest is not reader and oldest._iterations == 0:
        oldest._stop_reading(patience=0)


def stop_readers() -> None:
    """Threads that read ahead must end before the libraries are taken down."""
    for reader in list(_readers):
        reader._stop_reading(patience=0.1)


def _abandon_readers() -> None:
    for reader in _readers:
        abandon(reader._video.native)


_reading_ahead: "collections.deque[weakref.ref[Reader]]" = collections.deque()
_readers: "weakref.WeakSet[Reader]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_abandon_readers)
