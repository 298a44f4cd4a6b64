"""Raw text to tokens and sentences, in any script."""
