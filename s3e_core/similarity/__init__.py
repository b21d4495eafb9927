"""From texts to a matrix of similarities. Row i is the text being judged."""
