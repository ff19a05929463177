"""How fast and how well files are read, beside pypdf and markitdown."""
