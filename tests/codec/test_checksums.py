import zlib


def word(data, at):
    return int.from_bytes(data[at:at + 4], "big")


def test_they_are_zlibs_crc_of_the_units_as_the_manual_lays_out(sh, make_clip):
    data = sh(f"wavebrook encode {make_clip('in.y4m', frames=7)} -o -")
    crc, listed, pictures = 0, [], []
    while size := word(data, 5):
        covered = data[:9] + data[13:size]
        if data[13:17] in (b"WBck", b"WBco"):
            assert zlib.crc32(covered[:-4]) == word(data, size - 4)
            assert word(data, 17) == len(listed)
            listed += [word(data, at) for at in range(21, size - 4, 4)]
        elif data[4] == 0xE8:
            pictures.append(zlib.crc32(covered, crc))
            crc = 0
        else:
            crc = zlib.crc32(covered, crc)
        data = data[size:]
    assert len(listed) == 7
    assert listed == pictures
