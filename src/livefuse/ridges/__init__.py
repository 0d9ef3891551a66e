"""The ridge pattern of a print: its outline, orientation, frequency and phase."""
