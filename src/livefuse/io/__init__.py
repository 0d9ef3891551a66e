"""Images, tables and model files: the only code that opens a user's file."""
