"""Ingestion, retrieval, answering and citing, written against the ports alone."""
