"""Pictures as arrays, and as the bytes of files."""

import io
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from controller.errors import InputError

Array = NDArray[Any]
Picture = Array
"""Height x width x 3 bytes: blue, green, red."""

MAX_FILE_BYTES = 50_000_000
MAX_PIXELS = 52_000_000
"""A phone's largest usual photograph has 50 million."""


class PictureTooLargeError(InputError):
    code = "camera-picture"


def decode(data: bytes, name: str = "the camera's answer") -> Picture:
    """Not through OpenCV, which prints a line for the spare bytes in each frame of some webcams,
    and cannot tell a picture's size before it has unpacked it."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data))
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    except Image.DecompressionBombError:
        cause = f"{name} has over {MAX_PIXELS // 10**6} million pixels"
        raise PictureTooLargeError(cause, remedy="use a smaller picture") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{name} is not a whole picture", remedy="use JPEG or PNG", code="camera-picture"
        ) from error


def read_picture(path: Path) -> Picture:
    # Not cv2.imread, which on Windows cannot open a name that is not ASCII.
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        cause = f"cannot read {path} ({error.strerror})"
        raise InputError(cause, remedy="check its name", code="camera-picture") from error
    if len(data) > MAX_FILE_BYTES:
        cause = f"{path} is over {MAX_FILE_BYTES // 10**6} MB"
        raise InputError(cause, remedy="use a smaller picture", code="camera-picture")
    return decode(data, str(path))


def encode_jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    # Averaging by an odd ratio is slow on a phone's large pictures; halving is not.
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    how = cv2.INTER_LINEAR if size[0] < picture.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=how)


def size_of(picture: Picture) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]
