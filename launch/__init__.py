"""Command-line entry points, installed as the package sowreap_cli."""
