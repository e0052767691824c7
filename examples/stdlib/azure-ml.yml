# In this folder: train run azure-ml.yml --backend local --job-dir results
type: command
display_name: fit-line
code: .
command: python3 -m trainer.task --steps ${{inputs.steps}} --job-dir ${{outputs.model}}
environment:
  image: python:3.12
inputs:
  steps: 60
outputs:
  model:
resources:
  instance_count: 2
distribution:
  type: pytorch
