"""Switching a machine on and loading from it: the prompt, the cassette deck and the drive."""
