"""From pair files and treebanks to prepared records and training batches."""
