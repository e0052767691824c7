# An FfDL manifest. In this folder: train run manifest.yml --backend local --map s3://points=. --job-dir results
name: fit-line
version: "1.0"
learners: 1
cpus: 0.5
memory: 1Gb
data_stores:
  - id: store
    type: mount_cos
    training_data:
      container: points
    training_results:
      container: models
    connection:
      auth_url: https://s3.example.com
      user_name: ACCESS_KEY_ID
      password: SECRET_ACCESS_KEY
framework:
  name: custom
  version: python:3.12
  command: ls "$DATA_DIR" && python3 -m trainer.task --job-dir "$RESULT_DIR"
