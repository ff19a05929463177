"""Values, errors, ports, limits and the rules of text. Nothing here does I/O."""
