"""The picture that `amda explain` draws."""
