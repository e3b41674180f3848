"""Translations of single words: files of them, GATITOS, and who translates in a simulation."""
