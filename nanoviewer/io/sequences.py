"""Facts about sequences that several layers share: base codes, complements and the adapters that reads carry."""

from typing import NamedTuple

import numpy as np

LETTERS = np.frombuffer(b"ACGT", np.uint8)
NOT_A_BASE = 4
CODE_OF_BASE = np.full(256, NOT_A_BASE, np.uint8)
CODE_OF_BASE[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2
_PLAIN_BASES = bytes(b"ACGTN"[code] for code in CODE_OF_BASE)
COMPLEMENT = bytes.maketrans(b"ACGTUMRWSYKVHDBacgtumrwsykvhdb", b"TGCAAKYWSRMBDHVtgcaakywsrmbdhv")


class Adapter(NamedTuple):
    """What a read shows before and after its insert, in the order sequenced."""

    front: bytes
    rear: bytes


ADAPTERS = {
    "ligation": Adapter(b"AATGTACTTCGTTCAGTTACGTATTGCT", b"GCAATACGTAACTGAACGAAGT"),
    "ligation_v14": Adapter(b"CCTGTACTTCGTTCAGTTACGTATTGC", b"AGCAATACGTAACTGAAC"),
    "rapid": Adapter(b"GTTTTCGCATTTATCGTGAAACGCTTTCGCGTTTTTCGTGCGCCGCTTCA", b""),
    "smrtbell": Adapter(b"ATCTCTCTCAACAACAACAACGGAGGAGGAGGAAAAGAGAGAGAT", b""),
}


def reverse_complement(bases: bytes) -> bytes:
    return bases.translate(COMPLEMENT)[::-1]


def plain_bases(sequence: str) -> np.ndarray:
    """Letter codes in upper case, with T for U and N for anything else."""
    return np.frombuffer(sequence.encode("ascii", "replace").translate(_PLAIN_BASES), np.uint8)


def base_codes(sequence: str) -> np.ndarray:
    """0 to 3 for A, C, G and T, and `NOT_A_BASE` for the rest."""
    return np.frombuffer(sequence.encode().translate(CODE_OF_BASE.data), np.uint8)
