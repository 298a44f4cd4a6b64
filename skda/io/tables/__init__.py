"""Documents and labels in CSV, JSON, workbooks and folders."""
