"""The linear-chain CRF: its kernels, training and decoding."""
