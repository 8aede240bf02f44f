"""What the build chooses for the cards that it finds."""
from pathlib import Path

import pytest

TARGETS = Path(__file__).resolve().parents[2] / "cmake/NvidiaTargets.cmake"


@pytest.mark.parametrize("cards, expected, message", [
    ("sm_90", "sm_90", ""), ("sm_61", "", "too new for the card sm_61"), ("sm_61;sm_86", "sm_86", "sm_61"),
    ("sm_89", "compute_86", "driver"), ("sm_130;sm_140", "compute_120;compute_120", "sm_140")])
def test_a_card_that_nvcc_does_not_know_gets_ptx_or_the_cpu(cards, expected, message, sh):
    Path("try.cmake").write_text(f"""cmake_minimum_required(VERSION 3.25)
        include({TARGETS})
        set(found {cards})
        wavebrook_nvidia_targets(found "sm_75\\nsm_86\\nsm_120\\nsm_90\\n")
        message("[${{found}}]")""")
    output = sh("cmake -P try.cmake 2>&1").decode()
    assert f"[{expected}]" in output and message in output
