"""Write references.safetensors: what `transformers` gives for two photos, pooled at all depths.

pip install torch transformers
python tests/networks/make_references.py
"""

from pathlib import Path

import numpy as np
import skimage.data
from safetensors.numpy import save_file

from amda_model.backbones import DINOV2, SIGLIP2

REFERENCES = Path(__file__).with_name("references.safetensors")


def reference_pixels():
    """Cut out and not resized, so that they are the same under every library."""
    return np.stack([skimage.data.astronaut()[:448:2, :448:2], skimage.data.chelsea()[:224, :224]])


def main():
    import torch
    from transformers import Dinov2Model, SiglipVisionModel

    references = {}
    for backbone, network in ((DINOV2, Dinov2Model), (SIGLIP2, SiglipVisionModel)):
        model = network.from_pretrained(backbone.repository, revision=backbone.revision).eval()
        images = (reference_pixels() / 255 - backbone.mean) / backbone.std
        with torch.inference_mode():
            images = torch.from_numpy(images).float().permute(0, 3, 1, 2)
            result = model(pixel_values=images, output_hidden_states=True)
        parts = [tokens.mean(1) for tokens in result.hidden_states[3::3]]
        references[backbone.name] = torch.cat([*parts, result.pooler_output], 1).numpy()
    save_file(references, REFERENCES)


if __name__ == "__main__":
    main()
