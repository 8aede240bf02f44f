"""A PyTorch data loader for short clips of videos: data_loader.py VIDEO...

Each batch is one call of read_clips, which uses all cores, and the decoders of a GPU if there is one. So it needs no worker processes.
"""
import random
import sys

import torch
import wavebrook
from torch.utils.data import DataLoader, Dataset
from torch.utils.dlpack import from_dlpack

FRAMES, SIDE = 8, 224
Clip = tuple[wavebrook.Reader, range]


class Clips(Dataset[Clip]):
    """Each item names a clip from a random place in one video."""

    def __init__(self, paths: list[str], device: str) -> None:
        readers = (wavebrook.Reader(path, filters=f"scale={SIDE}x{SIDE}", device=device) for path in paths)
        self.readers = [reader for reader in readers if len(reader) >= FRAMES]

    def __len__(self) -> int:
        return len(self.readers)

    def __getitem__(self, index: int) -> Clip:
        start = random.randint(0, len(self.readers[index]) - FRAMES)
        return self.readers[index], range(start, start + FRAMES)


def read_batch(clips: list[Clip]) -> torch.Tensor:
    """Gives clips x frames x colours x height x width, from 0 to 1."""
    return from_dlpack(wavebrook.read_clips(clips)).permute(0, 1, 4, 2, 3) / 255


if __name__ == "__main__":
    dataset = Clips(sys.argv[1:], "cuda" if torch.cuda.is_available() else "cpu")
    for batch in DataLoader(dataset, batch_size=32, shuffle=True, collate_fn=read_batch):
        print(tuple(batch.shape), batch.device)
