"""Writing video files."""
import errno
import math
import os
import weakref
from typing import Any, Optional

from . import _native
from ._arrays import Frame, Guarded, Path, Rate, abandon, absolute, exact_rate, format_or_grey_of, planes_of
from ._reading import Reader


class Writer:
    """`wavebrook encode` on frames from a program. The first frame gives the size. The file is complete once it is closed.

    The options are those of `encode` and `filter`, such as profile="dirac", codec="prores_ks" or overwrite=True. `format` is
    FFmpeg's name for the frames' layout. It is not needed for RGB, grey, or three 8-bit planes. The rate is 25 by default.

    With `like`, the frames have that Reader's format, labels and times, and the file gets its sound and other tracks.
    """

    def __init__(self, path: Path, rate: Optional[Rate] = None, format: Optional[str] = None, like: Optional[Reader] = None,
                 **options: Any) -> None:
        if like is not None and not isinstance(like, Reader):
            raise TypeError(f"like= takes a Reader, not {type(like).__name__}")
        if options.get("framemd5") is not None:
            options["framemd5"] = absolute(options["framemd5"])
        usual_rate = 25 if like is None else like.labels["rate"]
        try:
            native = _native.Writer(absolute(path), str(exact_rate(usual_rate if rate is None else rate)), options)
        except _native.Error as error:
            if os.path.isfile(path) and not options.get("overwrite"):
                raise FileExistsError(errno.EEXIST, str(error)) from None
            raise
        if like is not None:
            like._call(lambda video: native.follow(video, rate is None))
        self._writer = Guarded(native)
        self._format = like._format if like is not None and format is None else format
        self._has_frames = False
        self._time = -math.inf
        self._finish = weakref.finalize(self, _finish_forgotten, self._writer, os.getpid())

    def write(self, frame: Frame, time: Optional[float] = None) -> None:
        """Copy a frame, which is coded on other threads. `time` is when it is shown, in seconds. It raises if an earlier one has failed."""
        planes = planes_of(frame)
        format = format_or_grey_of(planes, self._format)
        seconds = None if time is None else float(time)
        if seconds is not None and not (0 <= seconds < 1e8 and seconds > self._time):
            raise ValueError(f"a frame's time must be 0 or more, and later than the one before, not {time}")
        self._writer.call(lambda writer: writer.write(planes, format, seconds))
        self._format, self._has_frames = format, True
        self._time = self._time if seconds is None else seconds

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


def _finish_forgotten(writer: Guarded[_native.Writer], process: int) -> None:
    if process != os.getpid():
        return abandon(writer.native)
    try:
        writer.call(_native.Writer.finish)
    except ValueError:
        pass  # It has no frame, so nothing is lost.
    finally:
        writer.close()
