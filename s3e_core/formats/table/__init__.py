"""What every format with named columns shares."""
