"""A visitor's state, its form in a URL, and what all visitors share."""
