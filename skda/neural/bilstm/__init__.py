"""The two BiLSTM taggers."""
