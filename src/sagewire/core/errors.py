"""Every failure that sagewire raises on purpose. Each message is one line, fit to show a user.

SagewireError
├── InvalidInput (also a ValueError)
│   └── TooLarge
├── UnreadableDocument
│   ├── InaccessibleFile
│   └── UnsupportedFormat
├── StoreError
│   └── EmbedderMismatch
├── ModelUnavailable
└── ModelError
"""

# For remote clients, in place of a message that names the server's files and settings.
UNAVAILABLE_MESSAGE = "The store or a model is unavailable. The server's log says why."


class SagewireError(Exception):
    """The root of the tree."""


class InvalidInput(SagewireError, ValueError):
    """A question, filter, option or path cannot be used as given."""


class TooLarge(InvalidInput):
    """Input is past one of the limits in `sagewire.core.limits`."""


class UnreadableDocument(SagewireError):
    """A file is corrupt, locked or without text. The message is the cause; callers add the name."""


class InaccessibleFile(UnreadableDocument):
    """The file cannot even be opened, so nothing is known of its content."""


class UnsupportedFormat(UnreadableDocument):
    """No parser reads this kind of file."""


class StoreError(SagewireError):
    """The store cannot be opened, read or written."""


class EmbedderMismatch(StoreError):
    """The store holds the vectors of another embedder."""


class ModelUnavailable(SagewireError):
    """A model cannot be downloaded, loaded or configured."""


class ModelError(SagewireError):
    """A model's reply failed. `code` names the kind of failure for programs."""

    def __init__(self, message: str, *, code: str) -> None:
        super().__init__(message)
        self.code = code
