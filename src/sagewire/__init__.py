"""Cited, streamed answers from your documents."""
