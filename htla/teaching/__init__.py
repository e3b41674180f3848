"""The lessons, and one round taken apart. All of it runs on the simulator."""
