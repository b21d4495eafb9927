"""The ways in that take files and names. `s3e_core` exports the public ones."""
