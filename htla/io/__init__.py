"""Tables as people really save them, in and out. Nothing here knows what the columns mean."""
