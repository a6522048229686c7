"""TensorFlow and TFDS, kept off the accelerators and off the network."""

import tensorflow as tf
import tensorflow_datasets as tfds
from tensorflow_datasets.core.utils import gcs_utils

tf.config.set_visible_devices([], "GPU")
gcs_utils._is_gcs_disabled = True  # Builders otherwise look for themselves in a public bucket.
tfds.disable_progress_bar()

__all__ = ["tf", "tfds"]
