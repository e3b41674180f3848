"""Results for people to read: sentences, tables, charts and HTML reports."""
