"""From tokens to the attributes that a tagger weighs."""
