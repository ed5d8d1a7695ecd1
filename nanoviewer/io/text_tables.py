"""Lines of a text table, gzipped or not."""

import re
from collections.abc import Iterator
from pathlib import Path

from isal import igzip
from isal.igzip_lib import IsalError

from nanoviewer.errors import DataError

_DAMAGE: tuple = (EOFError, igzip.BadGzipFile, IsalError)
_COMMA_SEPARATED = re.compile(r"\s*[^\s,]* *,")


def table_lines(path: Path) -> Iterator[str]:
    """Each line with its line feed, which only the last can lack."""
    opener = igzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    except _DAMAGE as error:
        raise DataError(f"{path}: the compressed data is truncated or damaged") from error


def split_fields(line: str) -> list[str]:
    """Fields between tabs, semicolons, commas or spaces, whichever of these the line has first in that order."""
    separator = next((each for each in "\t;" if each in line), "," if _COMMA_SEPARATED.match(line) else None)
    return [field.strip(' "\n\xa0') for field in line.strip().split(separator)]
