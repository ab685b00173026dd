"""From a manifest to a model folder. `trainer.train_model` is the way in."""
