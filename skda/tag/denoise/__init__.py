"""Label denoising: from codes to neighbours, to their votes, to new tags."""
