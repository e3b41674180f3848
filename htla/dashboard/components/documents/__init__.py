"""The parts of the Your documents page."""
