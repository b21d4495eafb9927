"""What a run is asked to do, the limits of its input, and where the shipped files lie."""
