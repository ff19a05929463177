"""Text documents and slides, read straight from the XML in their zip containers."""
