"""This module sets the program's own process up to be quick. The Python API does not."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# Python's own 700 has the collector look through a simulator's objects again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def tune_process() -> None:
    """Must be called before numpy and pydantic are imported."""
    # Our matrices are small. OpenBLAS's other threads would only spin, on cores that the arm needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # We use none, and the search for them reads every installed package's files.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def skip_last_collection() -> None:
    """Spares the search for garbage as the program ends. Every file is closed by then."""
    gc.freeze()


@contextmanager
def loading() -> Iterator[None]:
    """Keeps the garbage collector away from what is made in here, which lasts until the end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
