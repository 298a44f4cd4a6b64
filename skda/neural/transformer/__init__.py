"""Fine-tuned pretrained encoders."""
