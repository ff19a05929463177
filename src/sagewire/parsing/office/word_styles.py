"""What Word's styles and numbering definitions make of a paragraph."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from sagewire.parsing.numbering import Counter, Level, integer
from sagewire.parsing.package import Element, attribute

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
_BODY_TEXT = 9
_MAX_INHERITANCE = 20
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_NUMERALS |= {"decimalZero": "01"}


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(VAL) not in ("0", "false", "off")


@dataclass(frozen=True, slots=True)
class Look:
    """`heading` is a level, or 0. `items` is the id of a list, and `depth` the level in it."""

    name: str = ""
    heading: int = 0
    items: str = "0"
    depth: int = 1
    bold: bool = False

    def changed(self, properties: Element | None) -> "Look":
        """This look under the settings in a `w:pPr`."""
        look = self
        for setting in () if properties is None else properties:
            if setting.tag == f"{W}outlineLvl":
                level = integer(setting.get(VAL))
                look = replace(look, heading=level + 1 if level < _BODY_TEXT else 0)
            elif setting.tag == f"{W}numPr":
                items = attribute(setting, f"{W}numId", VAL) or look.items
                depth = integer(attribute(setting, f"{W}ilvl", VAL), look.depth - 1) + 1
                look = replace(look, items=items, depth=min(max(depth, 1), 9))
        return look


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind(f"{W}style")
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self._looks: dict[str | None, Look] = {None: Look()}

    def look(self, name: str | None, steps: int = _MAX_INHERITANCE) -> Look:
        if name not in self._looks:
            self._looks[name] = self._inherited(name or "", steps) if steps else Look()
        return self._looks[name]

    def _inherited(self, key: str, steps: int) -> Look:
        style = self._styles.get(key)
        # Ids are translated, but the names of built-in styles are English in every file.
        name = (attribute(style, f"{W}name", VAL) or key).lower()
        look = replace(self.look(attribute(style, f"{W}basedOn", VAL), steps - 1), name=name)
        if named := re.fullmatch(r"heading ?([1-9])|title", name):
            look = replace(look, heading=int(named[1] or 1))
        elif name == "subtitle":
            look = replace(look, heading=0)
        if style is None:
            return look
        if (bold := style.find(f"{W}rPr/{W}b")) is not None:
            look = replace(look, bold=is_on(bold))
        return look.changed(style.find(f"{W}pPr"))


class Lists:
    """Lists that share a definition count on together, unless one sets its own start."""

    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[Counter, dict[int, Level], dict[int, int]]] = {}
        if root is None:
            return
        shared = {one.get(f"{W}abstractNumId"): one for one in root.iterfind(f"{W}abstractNum")}
        by_style = {attribute(one, f"{W}styleLink", VAL): one for one in shared.values()}
        counters: defaultdict[Element, Counter] = defaultdict(Counter)
        for one in root.iterfind(f"{W}num"):
            definition = shared.get(attribute(one, f"{W}abstractNumId", VAL), one)
            if link := attribute(definition, f"{W}numStyleLink", VAL):
                definition = by_style.get(link, definition)
            written = [*definition.iter(f"{W}lvl"), *one.iter(f"{W}lvl")]
            levels = {_depth(level): _level(level) for level in written}
            restarts = {
                _depth(override): integer(start)
                for override in one.iterfind(f"{W}lvlOverride")
                if (start := attribute(override, f"{W}startOverride", VAL))
            }
            self._lists[one.get(f"{W}numId", "")] = (counters[definition], levels, restarts)

    def label(self, look: Look) -> str:
        """Count a paragraph, and give its bullet or number if it has one."""
        if look.items == "0" or look.items not in self._lists:
            return ""
        counter, levels, restarts = self._lists[look.items]
        return counter.label(levels, look.depth, restarts.pop(look.depth, None))


def _depth(level: Element) -> int:
    return integer(level.get(f"{W}ilvl")) + 1


def _level(level: Element) -> Level:
    kind = attribute(level, f".//{W}numFmt", VAL) or "decimal"
    if kind == "bullet":
        return Level()
    template = attribute(level, f"{W}lvlText", VAL) or ""
    if kind == "none":
        template = re.sub(r"%\d", "", template)
    return Level(template, _NUMERALS.get(kind, "1"), integer(attribute(level, f"{W}start", VAL)))
