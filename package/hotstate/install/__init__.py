"""Putting the program, the bundle and a client's settings in place, and taking them out."""
