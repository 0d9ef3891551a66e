"""Labelled captures as they lie on disk, and generated prints."""
