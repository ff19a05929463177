"""The five kinds of question to the user, as tools that a model can call."""

from dataclasses import dataclass

import msgspec

from sagewire.chat.schemas import STRING, Json, Mismatch, list_of, object_of
from sagewire.stream import AskConfig, ChoiceAsk, MultiChoiceAsk, Tool, from_json, to_json

_OPTIONS = list_of(object_of({"value": STRING, "label": STRING}, {"description": STRING}))
_COUNT = {"type": "integer"}


@dataclass(frozen=True, slots=True)
class AskTool:
    kind: str
    spec: Tool

    def config(self, arguments: Json) -> AskConfig:
        """The question that a call spells, or raise `Mismatch` if nobody could answer it."""
        fields = from_json(to_json(arguments | {"type": self.kind}, mended=True))
        try:
            config: AskConfig = msgspec.convert(fields, AskConfig)
        except msgspec.ValidationError as error:
            raise Mismatch(str(error)) from None
        if isinstance(config, ChoiceAsk | MultiChoiceAsk) and not config.options:
            raise Mismatch("options may not be empty")
        if isinstance(config, MultiChoiceAsk):
            count = len(config.options)
            most = count if config.max is None else min(count, config.max)
            if not 0 <= (config.min or 0) <= most:
                raise Mismatch("min must lie between 0 and both max and the number of options")
        return config


def _ask(kind: str, purpose: str, required: Json, optional: Json) -> AskTool:
    schema = object_of({"title": STRING} | required, optional)
    return AskTool(kind, Tool(f"ask_{kind}", f"Ask the user {purpose}, and wait.", schema))


ASK_TOOLS = (
    _ask(
        "confirm",
        "a yes or no question",
        {"message": STRING},
        {"confirmLabel": STRING, "cancelLabel": STRING},
    ),
    _ask("choice", "to pick one option", {"options": _OPTIONS}, {"message": STRING}),
    _ask(
        "multi_choice",
        "to pick several options",
        {"options": _OPTIONS},
        {"message": STRING, "min": _COUNT, "max": _COUNT},
    ),
    _ask("text", "to type a missing detail", {}, {"message": STRING, "placeholder": STRING}),
    _ask("permission", "for access to a resource", {"message": STRING, "resource": STRING}, {}),
)
