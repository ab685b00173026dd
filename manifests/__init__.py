"""The commented recipes that `amda init` hands out."""
