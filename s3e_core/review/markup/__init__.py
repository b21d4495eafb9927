"""Whether a translation has the tags, placeholders and Markdown of its source."""
