"""Gathering a page's characters into words, in the order in which the file draws them."""

import math
import re
import unicodedata
from ctypes import c_void_p, create_string_buffer
from functools import lru_cache
from itertools import groupby, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw  # type: ignore[import-untyped]

from sagewire.parsing.pdf import calls
from sagewire.parsing.pdf.model import RIGHT_TO_LEFT, SLANTED, Style, Word

_Floats = NDArray[np.float64]
_Indexes = NDArray[np.intp]

_SPACES = np.array([code for code in range(0x3001) if chr(code).isspace()])
_UNMAPPED_SHARE = 0.4
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+")
# TeX draws an accent as a character of its own, just before the letter.
_ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚¸", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|cmbx|sf[bs]x|[-.]bd?\b", re.I)
_FIXED = re.compile(rb"mono(?!t)|courier|consol|menlo|cm\w{0,2}tt|sftt|nimbusmon", re.I)
_ITALIC = re.compile(rb"ital|obli|cmti|sfti|-it\b", re.I)


def upright(boxes: _Floats, turns: int) -> _Floats:
    """Left, top, right and bottom of PDF rectangles, once text at `turns` runs left to right."""
    xs, ys = boxes[:, ::2], boxes[:, 1::2]
    across, down = ((xs, -ys), (ys, xs), (-xs, ys), (-ys, -xs))[turns % 4]
    (x0, x1), (y0, y1) = across.T, down.T
    edges = np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)
    return np.stack(edges, 1)


def words_of(text_page: Any) -> tuple[list[Word], int]:
    """The page's words, if they are legible, and the quarter turns at which most are drawn."""
    handle = calls.address(text_page)
    text, indexes, spaced = _characters(handle, raw.FPDFText_CountChars(text_page))
    if not text or _is_garbled(handle, text, indexes):
        return [], 0
    rectangles = _rectangles(handle, indexes)
    styles, style_of = _styles(handle, indexes, rectangles)
    directions = np.array([style.turns for style in styles])[style_of]
    turns = int(np.bincount(directions)[:SLANTED].argmax())
    along = np.empty_like(rectangles)
    for direction in {style.turns for style in styles}:
        along[directions == direction] = upright(rectangles[directions == direction], direction)
    heights = along[:, 3] - along[:, 1]
    styles = [_as_seen(style, heights[style_of == i], turns) for i, style in enumerate(styles)]
    sizes = np.array([style.size for style in styles])[style_of]
    if RIGHT_TO_LEFT.search(text):
        text = _mend_ligatures(text, along)

    breaks = spaced[1:] | (np.diff(directions) != 0)
    breaks |= _apart(along, sizes) & (directions[1:] != SLANTED)
    starts = np.flatnonzero(np.r_[True, breaks])
    boxes = upright(rectangles, turns)
    left, top = np.minimum.reduceat(boxes[:, :2], starts).T
    right, bottom = np.maximum.reduceat(boxes[:, 2:], starts).T
    # Fonts differ widely in the height that they claim, so it is measured from the baseline.
    baselines = upright(np.tile(_origins(handle, indexes[starts]), 2), turns)[:, 1]
    top = np.where(directions[starts] == turns, baselines - 0.8 * sizes[starts], top)
    bottom = np.where(directions[starts] == turns, baselines + 0.2 * sizes[starts], bottom)
    texts = [text[start:end] for start, end in pairwise([*starts.tolist(), len(text)])]
    if _PRESENTATION_FORMS.search(text) or _ACCENTED.search(text):
        texts = [_respelled(word) for word in texts]
    edges = (edge.tolist() for edge in (left, top, right, bottom))
    word_styles = [styles[index] for index in style_of[starts].tolist()]
    return list(
        map(Word, texts, *edges, word_styles, starts.tolist(), spaced[starts].tolist())
    ), turns


def _characters(handle: int, count: int) -> tuple[str, _Indexes, NDArray[np.bool_]]:
    """The visible characters, their indexes in PDFium, and which of them follow a space."""
    codes = np.fromiter(map(calls.char_code, repeat(c_void_p(handle)), range(count)), "<u4")
    # PDFium reports a hyphen that ends a line as U+0002 or U+FFFE.
    codes[(codes == 2) | (codes == 0xAD) | (codes == 0xFFFE)] = ord("-")
    control = (codes < 32) | ((codes >= 0x7F) & (codes < 0xA0)) | (codes > 0x10FFFF)
    space = np.isin(codes, _SPACES, kind="table")
    # A font that does not say which letters its shapes stand for gives these codes instead.
    unmapped = (control | ((codes >= 0xE000) & (codes < 0xF900)) | (codes == 0xFFFD))[~space]
    legible = unmapped.sum() <= _UNMAPPED_SHARE * len(unmapped)
    indexes = np.flatnonzero(~(space | control) & legible)
    # PDFium also sees a line end after a superscript, so a line end does not count as a space.
    spaces = np.cumsum((space | control) & (codes != 10) & (codes != 13))[indexes]
    text = codes[indexes].tobytes().decode("utf-32-le", "surrogatepass")
    return text, indexes, np.diff(spaces, prepend=-1) > 0


def _is_garbled(handle: int, text: str, indexes: _Indexes) -> bool:
    """Whether a font's own numbers for its shapes have been passed off as ordinary characters."""
    # A subset of a font is often numbered from 33, in order of first use.
    marks = [text.count(mark) for mark in "!\"#$%&'()*+"]
    if min(marks) and sum(marks) > 0.3 * len(text):
        return True
    sample = indexes[:: len(indexes) // 16 + 1].tolist()
    guessed = list(map(calls.char_unmapped, repeat(handle), sample)).count(1)
    # The numbers in TeX's bitmap fonts are ASCII, so PDFium's guess is right for those.
    return guessed > len(sample) / 2 and len(re.findall("[a-z0-9.,]", text)) < len(text) / 2


def _rectangles(handle: int, indexes: _Indexes) -> _Floats:
    boxes = np.zeros((len(indexes), 4), np.float32)
    list(map(calls.char_box, repeat(handle), indexes.tolist(), _addresses(boxes)))
    return np.nan_to_num(boxes).astype(np.float64)


def _origins(handle: int, indexes: _Indexes) -> _Floats:
    xs, ys = np.zeros((2, len(indexes)))
    list(map(calls.char_origin, repeat(handle), indexes.tolist(), _addresses(xs), _addresses(ys)))
    return np.nan_to_num(np.stack([xs, ys], 1))


def _addresses(rows: NDArray[Any]) -> range:
    return range(rows.ctypes.data, rows.ctypes.data + rows.nbytes, rows.strides[0])


def _styles(handle: int, indexes: _Indexes, rectangles: _Floats) -> tuple[list[Style], _Indexes]:
    """The styles in use, and for each character the number of its own."""
    # A character that follows on from another of the same height is of the same style.
    moved = np.diff(rectangles[:, 1::2], axis=0).any(1)
    asked = np.flatnonzero(np.r_[True, moved | (np.diff(indexes) > 1)])
    objects = np.fromiter(map(calls.char_object, repeat(handle), indexes[asked].tolist()), "u8")
    fresh = np.r_[True, objects[1:] != objects[:-1]]
    firsts = indexes[asked[fresh]].tolist()
    matrices = np.zeros((len(firsts), 6), np.float32)
    list(map(calls.char_matrix, repeat(handle), firsts, _addresses(matrices)))
    fonts = map(calls.object_font, objects[fresh].tolist())
    sizes = map(calls.char_size, repeat(handle), firsts)
    settings = list(zip(fonts, sizes, *np.nan_to_num(matrices).T[:4].tolist(), strict=True))
    name = create_string_buffer(256)
    styles: dict[Style, int] = {}
    numbers = {}
    for setting, index in dict(zip(settings, firsts, strict=True)).items():
        calls.char_font(handle, index, name, len(name), None)
        numbers[setting] = styles.setdefault(_style(name.value, *setting[1:]), len(styles))
    lengths = np.diff(asked[fresh], append=len(indexes))
    return list(styles), np.repeat([numbers[setting] for setting in settings], lengths)


def _as_seen(style: Style, heights: _Floats, turns: int) -> Style:
    """The style on the upright page. A bitmap font's stated size says nothing of its real one."""
    if style.turns == SLANTED:
        return style
    height = float(heights.max())
    size = style.size if style.size > height / 4 else round(height, 1)
    return style._replace(size=size, turns=(style.turns - turns) % 4)


@lru_cache(maxsize=1024)
def _style(font: bytes, size: float, a: float, b: float, c: float, d: float) -> Style:
    scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
    turns = (0 if a * size >= 0 else 2) if abs(a) >= abs(b) else (1 if b * size > 0 else 3)
    if min(abs(a), abs(b)) > 0.25 * max(abs(a), abs(b)):
        turns = SLANTED
    points = max(1.0, round(abs(size) * scale, 1))
    bold, italic, fixed = (bool(kind.search(font)) for kind in (_BOLD, _ITALIC, _FIXED))
    return Style(points, bold, italic, fixed, turns)


def _apart(boxes: _Floats, sizes: _Floats) -> NDArray[np.bool_]:
    """For each character but the first, whether its place or size parts it from the one before."""
    left, top, right, bottom = boxes.T
    size = np.maximum(sizes[1:], sizes[:-1])
    gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
    shift = np.minimum(abs(np.diff(top)), abs(np.diff(bottom)))
    return np.asarray(
        (gap > 0.3 * size) | (shift > 0.25 * size) | (abs(np.diff(sizes)) > 0.1 * size)
    )


def _mend_ligatures(text: str, boxes: _Floats) -> str:
    """PDFium reverses right-to-left text, and with it the letters that share one shape."""
    pieces = []
    for _, run in groupby(zip(text, boxes.tolist(), strict=True), key=lambda pair: pair[1]):
        glyph = "".join(letter for letter, _ in run)
        pieces.append(glyph[::-1] if RIGHT_TO_LEFT.match(glyph) else glyph)
    return "".join(pieces)


def _respelled(word: str) -> str:
    word = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), word)
    return _ACCENTED.sub(_accented, word)


def _accented(pair: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", pair[2].replace("ı", "i") + _ACCENTS[pair[1]])
    return letter if len(letter) == 1 else pair[0]
