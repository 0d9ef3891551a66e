"""A deployment: its detectors, its policy and its enrolled people."""
