"""CSV files and spreadsheets. Each reader fills a `Sheet`, and `layout` finds the tables on it."""
