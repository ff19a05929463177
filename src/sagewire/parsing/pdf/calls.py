"""The PDFium functions that are called for every character or stroke.

pypdfium2's own bindings give up the GIL in each call, and getting it back from a busy thread takes
milliseconds. These keep it, and take pointers as plain integers.
"""

from ctypes import PYFUNCTYPE, c_double, c_int, c_size_t, c_uint, c_ulong, c_void_p, cast
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]


def address(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return PYFUNCTYPE(result, c_void_p, *arguments)(address(getattr(raw, name)))


# With no declared arguments a call is quicker, but its pointer must be a `c_void_p`.
char_code = _bind("FPDFText_GetUnicode", c_uint)
char_code.argtypes = None
char_box = _bind("FPDFText_GetLooseCharBox", c_int, c_int, c_void_p)
char_origin = _bind("FPDFText_GetCharOrigin", c_int, c_int, c_void_p, c_void_p)
char_object = _bind("FPDFText_GetTextObject", c_size_t, c_int)
char_unmapped = _bind("FPDFText_HasUnicodeMapError", c_int, c_int)
char_matrix = _bind("FPDFText_GetMatrix", c_int, c_int, c_void_p)
char_size = _bind("FPDFText_GetFontSize", c_double, c_int)
char_font = _bind("FPDFText_GetFontInfo", c_ulong, c_int, c_void_p, c_ulong, c_void_p)

page_object = _bind("FPDFPage_GetObject", c_void_p, c_int)
form_length = _bind("FPDFFormObj_CountObjects", c_int)
form_object = _bind("FPDFFormObj_GetObject", c_void_p, c_ulong)
object_type = _bind("FPDFPageObj_GetType", c_int)
object_font = _bind("FPDFTextObj_GetFont", c_size_t)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, *[c_void_p] * 4)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, c_void_p)
path_mode = _bind("FPDFPath_GetDrawMode", c_int, c_void_p, c_void_p)
path_length = _bind("FPDFPath_CountSegments", c_int)
path_segment = _bind("FPDFPath_GetPathSegment", c_void_p, c_int)
segment_type = _bind("FPDFPathSegment_GetType", c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, c_void_p, c_void_p)
