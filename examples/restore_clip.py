"""Restores a clip, sharpens it a little, and keeps its sound, times and colour: restore_clip.py IN OUT.mp4"""
import sys

import numpy
import wavebrook

with wavebrook.Reader(sys.argv[1], format="yuv420p", filters="restore") as reader, wavebrook.Writer(sys.argv[2], like=reader) as writer:
    for luma, blue, red in reader:
        detail = luma.astype(numpy.int16) - wavebrook.median(luma, size=3)
        writer.write(((luma + detail // 2).clip(0, 255).astype(numpy.uint8), blue, red))
