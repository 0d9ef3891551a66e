"""Telling live samples from spoofs: methods, classifiers, training and the trained detector."""
