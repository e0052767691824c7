apiVersion: train/v1
name: source
image: i
script: source/main.py
code:
  source: source
roles:
  chief:
    replicas: 1
