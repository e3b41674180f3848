"""Reading and writing users' tables. Nothing here knows what the columns mean."""
