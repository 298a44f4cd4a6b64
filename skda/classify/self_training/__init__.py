"""Self-training: pseudo-labels, the target's class prior and calibration."""
