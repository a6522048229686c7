"""The code that turns pair files and treebanks into prepared records and training batches."""
