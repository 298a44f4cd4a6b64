"""Documents with spans, as annotation tools export and import them."""
