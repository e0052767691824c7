"""Small programs that report metrics in each of the three ways."""

# What the cloudml-hypertune library does with its file, by the contract: each report writes the last hundred anew.
HYPERTUNE = """
import json, os, time

class HyperTune:
    def __init__(self):
        self.path = os.environ.get("CLOUD_ML_HP_METRIC_FILE", "/tmp/hypertune/output.metrics")
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self.reports = []

    def report_hyperparameter_tuning_metric(self, hyperparameter_metric_tag, metric_value, global_step=0):
        self.reports.append({"timestamp": time.time(), "trial": os.environ.get("CLOUD_ML_TRIAL_ID", "0"), "checkpoint_path": "",
                             hyperparameter_metric_tag: str(float(metric_value)), "global_step": str(global_step)})
        with open(self.path, "w") as file:
            file.writelines(json.dumps(report, sort_keys=True) + "\\n" for report in self.reports[-100:])
"""

# Its score is lowest at x = 2.
BOWL = """
import argparse, json, os
import hypertune

parser = argparse.ArgumentParser()
parser.add_argument("--x", type=float, default=0)
parser.add_argument("--job-dir")
options, others = parser.parse_known_args()
print("TRIAL", json.dumps([os.environ.get("CLOUD_ML_TRIAL_ID"), options.job_dir, others, os.environ.get("TF_CONFIG")]))
tuner = hypertune.HyperTune()
for step in (1, 2, 3):
    tuner.report_hyperparameter_tuning_metric(os.environ.get("CLOUD_ML_HP_METRIC_TAG", "score"), (options.x - 2) ** 2 + 3 - step, step)
"""

KERAS = """
import argparse
import numpy, tensorflow

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.1)
parser.add_argument("--logs", default="logs")
options = parser.parse_args()
tensorflow.keras.utils.set_random_seed(0)
x = numpy.random.default_rng(0).normal(size=(128, 2))
model = tensorflow.keras.Sequential([tensorflow.keras.Input((2,)), tensorflow.keras.layers.Dense(1)])
model.compile(tensorflow.keras.optimizers.SGD(options.lr), "mse")
history = model.fit(x, x @ [3, -2], epochs=4, validation_split=0.25, verbose=0, callbacks=[tensorflow.keras.callbacks.TensorBoard(options.logs)])
print("LAST", [options.lr, history.history["val_loss"][-1]])
"""


def write_bowl(train):
    """Returns the flags that run it."""
    train.write("code/hypertune.py", HYPERTUNE)
    train.write("code/bowl.py", BOWL)
    return ["--source=code", "--script=code/bowl.py"]
