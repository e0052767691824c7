"""Fits a line to generated points with MultiWorkerMirroredStrategy, which finds its peers in TF_CONFIG."""

import argparse
import os
import sys

import tensorflow as tf

TRUE_WEIGHTS = [[3.0], [-2.0], [0.5]]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--job-dir", help="where the model is saved")
    options = parser.parse_args()

    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    rank = int(os.environ.get("TRAIN_RANK", "0"))
    inputs = tf.random.stateless_normal([200, 3], seed=[rank, 0])
    targets = inputs @ TRUE_WEIGHTS + tf.random.stateless_normal([200, 1], seed=[rank, 1], stddev=0.1)
    with strategy.scope():
        weights = tf.Variable(tf.zeros([3, 1]), aggregation=tf.VariableAggregation.MEAN)

    def descend() -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(inputs @ weights - targets))
        weights.assign_sub(0.05 * tape.gradient(loss, weights))  # averaged over the replicas
        return loss

    train_step = tf.function(lambda: strategy.reduce("mean", strategy.run(descend), axis=None))
    for step in range(options.steps):
        loss = train_step()
        if rank == 0 and step % 20 == 0:
            print(f"step {step}: loss {float(loss):.3f}")
    learned = [round(float(weight), 2) for weight in weights.numpy()[:, 0]]
    print(f"rank {rank} of {strategy.num_replicas_in_sync} learned {learned}", flush=True)
    train_step()  # the job ends with the chief, so it waits for the others' last words
    if tf.reduce_max(tf.abs(weights - TRUE_WEIGHTS)) > 0.1:
        sys.exit("the model has not converged")
    if rank == 0 and options.job_dir:
        tf.io.write_file(os.path.join(options.job_dir, "model.json"), str(learned))


if __name__ == "__main__":
    main()
