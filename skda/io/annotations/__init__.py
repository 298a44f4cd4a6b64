"""Tagged sentences and annotated documents."""
