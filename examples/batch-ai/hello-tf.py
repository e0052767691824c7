"""Shows that TensorFlow starts on the node."""

import tensorflow as tf

print("TensorFlow", tf.__version__, "with a GPU:", tf.test.is_gpu_available())
