"""The parts of ``NgramDenoiser``: from codes to neighbours, to their votes, to new tags."""
