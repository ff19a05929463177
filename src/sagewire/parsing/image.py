"""Image files, each frame of which is a scanned page."""

import io
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image, ImageOps, UnidentifiedImageError

from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.core.limits import MAX_PAGES, MAX_PIXELS
from sagewire.parsing.pdf.assembly import assembled
from sagewire.parsing.pdf.model import Box, Sheet
from sagewire.parsing.pictures import is_blank, scale_for
from sagewire.parsing.reading import Options, Reading

_KINDS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
_LARGEST_ICON = 128
_THINNEST_TEXT = 12
# Layout is judged in points, so an image counts as a page as long as A4.
_POINTS = 842
_TOO_LARGE = f"The image has more than {MAX_PIXELS:,} pixels. Scale it down."

# Pillow has one limit for the whole process, and by default it is below ours.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read(content: bytes, options: Options) -> Reading:
    with _open(content) as image:
        reading = assembled(_sheets(image, decode=bool(options.scans)), options)
    if any(reading.pages) or reading.images:
        return reading if reading.pages[1:] else replace(reading, locations=())
    if reading.warnings and options.scans:
        raise UnreadableDocument(" ".join(reading.warnings))
    raise UnsupportedFormat(" ".join(reading.warnings) or "The image holds no text.")


def _open(content: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(content), formats=_KINDS)
    except Image.DecompressionBombError:
        raise TooLarge(_TOO_LARGE) from None
    except (UnidentifiedImageError, OSError):
        raise UnreadableDocument(
            "The image is corrupt, or of a rare kind. Save it as PNG."
        ) from None


def _sheets(image: Image.Image, *, decode: bool) -> Iterator[Sheet | None]:
    # The further frames of other kinds are an animation or a preview.
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise TooLarge(f"The image has {count:,} pages, and at most {MAX_PAGES:,} are read.")
    for index in range(count):
        image.seek(index)
        if image.width * image.height > MAX_PIXELS:
            raise TooLarge(_TOO_LARGE)
        icon = max(image.size) <= _LARGEST_ICON or min(image.size) < _THINNEST_TEXT
        try:
            picture = _picture(image) if decode and not icon else None
        except OSError:
            yield None
            continue
        width, height = (picture or image).size
        box = Box(0, 0, _POINTS * width / max(width, height), _POINTS * height / max(width, height))
        scanned = not (icon or (picture and is_blank(picture)))
        yield Sheet(box, [], scanned=scanned, picture=picture)


def _picture(image: Image.Image) -> Image.Image:
    """The frame as a viewer shows it, in RGB, and no larger than it needs to be."""
    across, down = image.info.get("dpi", (1, 1))
    # A fax has half as many rows to the inch as columns.
    stretch = float(across / down) if down and 1.5 < across / down < 2.5 else 1
    scale = min(1, scale_for(image.width, image.height * stretch))
    size = max(1, round(image.width * scale)), max(1, round(image.height * stretch * scale))
    image.draft(None, size)
    if image.mode.startswith("I"):
        picture = image.convert("I").point(lambda shade: shade / 256).convert("L")
    elif image.has_transparency_data:
        picture = image.convert("RGBA")
    else:
        picture = image.convert("L" if image.mode in ("1", "L") else "RGB")
    picture = ImageOps.exif_transpose(picture.resize(size, reducing_gap=2))
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")
