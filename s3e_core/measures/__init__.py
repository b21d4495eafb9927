"""Pure array maths, in float64 and log space."""
