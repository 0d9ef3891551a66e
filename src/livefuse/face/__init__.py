"""Faces: find one, follow it through a clip, extract a template, compare two."""
