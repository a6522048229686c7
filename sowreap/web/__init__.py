"""The writing page, and the HTTP interface behind it."""
