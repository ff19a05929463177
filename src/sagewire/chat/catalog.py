"""The components that ship with sagewire. `table` and `card` have the props of Fabrik's own."""

from sagewire.chat.components import Component
from sagewire.chat.schemas import STRING, list_of, object_of

TABLE = Component(
    "table",
    object_of({"headers": list_of(STRING), "rows": list_of(list_of(STRING))}, {"caption": STRING}),
    "Show a table. Each row has one cell for each header.",
)
CHART = Component(
    "chart",
    object_of(
        {
            "kind": {"type": "string", "enum": ["bar", "line", "pie"]},
            "data": list_of(object_of({"label": STRING, "value": {"type": "number"}}), minItems=1),
        },
        {"title": STRING},
    ),
    "Show a chart of one series of numbers.",
)
CARD = Component(
    "card",
    object_of({"title": STRING, "content": STRING}, {"description": STRING, "footer": STRING}),
    "Show a short piece of information as a card.",
)
SOURCES = Component(
    "sources",
    object_of(
        {
            "sources": list_of(
                object_of(
                    {"marker": {"type": "integer"}, "source": STRING},
                    {"page": {"type": "integer"}, "location": STRING, "quote": STRING},
                )
            )
        }
    ),
    "Show the sources that the answer cites.",
)
SHIPPED = (TABLE, CHART, CARD, SOURCES)
