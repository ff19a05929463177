"""Writing the values of a filled form beside their labels."""

from collections.abc import Sequence

from sagewire.parsing.pdf.model import Field, Span, Style, Word, level, overlap

_REACH_ABOVE = 25.0
_REACH_AFTER = 20.0


def with_values(spans: list[Span], fields: Sequence[Field]) -> list[Span]:
    """Turn each label into `label: value`. A value with no label gets its field's name."""
    labels = [span for span in spans if any(map(str.isalpha, span.text))]
    spans = list(spans)
    for field in fields:
        label = _label(field, labels)
        if label and not label.alone:
            label.text = f"{label.text.rstrip(':：… _')}: {field.value}"
            label.alone = True
        else:
            text = f"{field.name}: {field.value}" if field.name else field.value
            style = Style(spans[-1].style.size if spans else 10.0)
            word = Word(text, *field.box, style, spans[-1].order + 1 if spans else 0)
            spans.append(Span(text, *field.box, style, word.order, [word], alone=True))
    return spans


def _label(field: Field, spans: Sequence[Span]) -> Span | None:
    """The nearest text after a tick box, or else before the field, or else just above it."""
    box = field.box
    beside = [span for span in spans if level(span, box)]
    after = [s for s in beside if field.tick and box.left < s.left < box.right + _REACH_AFTER]
    before = [span for span in beside if span.left < box.left and not span.alone]
    above = [
        span
        for span in spans
        if overlap(span, box) > 0 and span.top < box.top < span.bottom + _REACH_ABOVE
    ]
    nearest = max(before, key=lambda span: span.left, default=None)
    over = max(above, key=lambda span: span.bottom, default=None)
    if after:
        return min(after, key=lambda span: span.left)
    return nearest if nearest and (not over or box.left - nearest.right < 100) else over
