"""A PyTorch data loader for short clips of videos: data_loader.py VIDEO...

With a GPU, the frames are decoded there and never leave it. Without one, worker processes decode them.
"""
import sys

import torch
import wavebrook
from torch.utils.data import DataLoader, Dataset
from torch.utils.dlpack import from_dlpack

FRAMES, SIDE = 8, 64


class Clips(Dataset[torch.Tensor]):
    """Each item is frames x colours x height x width, from 0 to 1, and cut from a random place."""

    def __init__(self, paths: list[str], device: str) -> None:
        readers = [wavebrook.Reader(path, device=device) for path in paths]
        self.starts = [(reader, start) for reader in readers for start in range(0, len(reader) - FRAMES + 1, FRAMES)]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> torch.Tensor:
        reader, start = self.starts[index]
        frames = from_dlpack(reader[start:start + FRAMES])
        top, left = (int(torch.randint(side - SIDE + 1, ())) for side in (reader.height, reader.width))
        return frames[:, top:top + SIDE, left:left + SIDE].permute(0, 3, 1, 2) / 255


if __name__ == "__main__":
    has_gpu = torch.cuda.is_available()
    clips = Clips(sys.argv[1:], "cuda" if has_gpu else "cpu")
    for batch in DataLoader(clips, batch_size=4, shuffle=True, num_workers=0 if has_gpu else 2):
        print(tuple(batch.shape), batch.device)
