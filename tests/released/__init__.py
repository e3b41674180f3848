"""What commit 3fbb63d promised: its manual holds, stored files open, and accuracy is no worse.

These tests use htla as its users do, so no rename or new algorithm can need a change to them.
A later release adds to them.
"""
