"""Where documents are kept, and the indexes that search them."""
