"""One training config per model, installed as sowreap_cli.configs."""
