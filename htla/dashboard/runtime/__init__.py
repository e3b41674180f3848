"""Computing in the background while a page redraws."""
