"""Rewords the prose of a Markdown or plain-text document, and keeps everything else."""
