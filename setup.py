"""Packaging. Exact versions for development are in constraints.txt."""

from setuptools import find_packages, setup

TENSORFLOW_CPU_EXISTS = 'sys_platform == "linux" and platform_machine == "x86_64"'
TENSORFLOW_CPU_MISSING = 'sys_platform != "linux" or platform_machine != "x86_64"'

setup(
    name="sowreap",
    version="0.1.0",
    description="A controllable English paraphraser in JAX",
    license="Apache-2.0",
    python_requires=">=3.11",
    # Other software owns the names `launch` and `configs`, so they install under ours.
    packages=[
        *find_packages(
            include=[
                "paracore*",
                "input_pipeline*",
                "sowreap_jax*",
                "cpgn_jax*",
                "sowreap",
                "sowreap.*",
            ]
        ),
        "sowreap_cli",
        "sowreap_cli.configs",
    ],
    package_dir={"sowreap_cli": "launch", "sowreap_cli.configs": "configs"},
    package_data={
        "paracore.syntax": ["weights/*"],
        "paracore.judging": ["weights/*"],
        "sowreap.web": ["static/*"],
        "sowreap_jax": ["weights/*/*"],
        "cpgn_jax": ["weights/*/*", "template_examples.json"],
        "input_pipeline": ["sample.tsv"],
    },
    install_requires=[
        "absl-py>=2.1",
        "chardet>=7.8",
        "clevercsv>=0.8",
        "conllu>=6",
        "filelock>=3.13",
        "flatbuffers>=24",  # For JAX to keep traces.
        "flax>=0.12.8",
        "huggingface_hub>=0.30",
        "jax>=0.10.2",
        "markdown-it-py>=4",
        "mdit-py-plugins>=0.5",
        "numpy>=2.0",
        "orbax-checkpoint>=0.12",
        "py3langid>=0.4",
        "pyyaml>=6",
        "sacrebleu>=2.4",
        "safetensors>=0.4",
        "sentencepiece>=0.2.1",
        "tokenizers>=0.20,<1",  # Version 1 has another interface.
        "tqdm>=4.66",
        "zstandard>=0.22",
    ],
    extras_require={
        "train": [
            "apted>=1.0.3",
            "importlib_resources",  # TFDS needs it without saying so.
            "matplotlib>=3.8",
            "ml_collections>=1.1",
            "nltk>=3.9",
            "optax>=0.2.9",
            "rapidfuzz>=3.0",
            "rouge-score>=0.1.2",
            "scipy>=1.13",
            "tensorboardX>=2.6",
            f"tensorflow-cpu>=2.22; {TENSORFLOW_CPU_EXISTS}",
            f"tensorflow>=2.22; {TENSORFLOW_CPU_MISSING}",
            "tensorflow-datasets>=4.9.10",
        ],
        "stanza": ["stanza>=1.15"],
        "beam": ["apache-beam>=2.78", "etils[epath]"],
        "dataflow": ["apache-beam[gcp]>=2.78", "etils[epath]"],
        "web": ["fastapi>=0.115", "pydantic>=2", "starlette>=0.40", "uvicorn>=0.30"],
        "dev": [
            "import-linter",
            "mypy",
            "pytest",
            "pytest-xdist",
            "ruff",
            "scikit-learn",
            "selenium",
            "setuptools>=70.1",
            "transformers",
        ],
    },
    entry_points={"console_scripts": ["sowreap = sowreap_cli.__main__:main"]},
)
