"""Sequences as simulators take them: A, C, G and T as 0 to 3."""

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.sequences import LETTERS, base_codes

IUPAC = {
    **{"A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "N": "ACGT"},
    **{"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"},
    **{"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG"},
}
KMERS = 4**5
_UNKNOWN = 255
# Twelve columns divide evenly among one, two, three or four choices.
_CHOICES = np.full((256, 12), _UNKNOWN, np.uint8)
for _code, _bases in IUPAC.items():
    _CHOICES[[ord(_code), ord(_code.lower())]] = np.resize(base_codes(_bases), 12)
_IS_AMBIGUOUS = _CHOICES[:, 0] != _CHOICES[:, 1]


def check_bases(sequence: str) -> None:
    if stray := sequence.encode().upper().translate(None, "".join(IUPAC).encode()):
        letter = next(each for each in sequence if each.encode().upper()[0] == stray[0])
        raise DataError(f"{letter!r} at position {sequence.index(letter)} is not a base or an IUPAC code")


def encode_bases(sequence: str, rng: np.random.Generator) -> np.ndarray:
    """U is T, case is ignored, and an ambiguous code becomes one of its bases, drawn at random."""
    check_bases(sequence)
    letters = np.frombuffer(sequence.encode(), np.uint8)
    bases = _CHOICES[:, 0].take(letters)
    ambiguous = np.flatnonzero(_IS_AMBIGUOUS.take(letters))
    bases[ambiguous] = _CHOICES[letters[ambiguous], rng.integers(12, size=len(ambiguous))]
    return bases


def decode_bases(bases: np.ndarray) -> str:
    return LETTERS.take(bases).tobytes().decode()


def centred_kmers(bases: np.ndarray) -> np.ndarray:
    """The 5-mer around each base, or KMERS where it runs off the read."""
    kmers = np.full(len(bases), KMERS, np.int16)
    if len(bases) >= 5:
        kmers[2:-2] = np.convolve(bases, 4 ** np.arange(5), "valid")
    return kmers


def kmer_text(kmer: int) -> str:
    return decode_bases(kmer >> np.arange(8, -1, -2) & 3)
